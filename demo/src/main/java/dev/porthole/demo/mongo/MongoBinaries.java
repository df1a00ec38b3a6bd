package dev.porthole.demo.mongo;

import dev.porthole.demo.process.CondaForge;
import dev.porthole.demo.process.Programs;
import java.nio.file.Path;
import java.util.Optional;

/** Finds or installs {@code mongod} and {@code mongos}. {@code -Dporthole.mongodb=5.0} picks a version. */
public final class MongoBinaries {
    private static final String DEFAULT_VERSION = "8.0";

    private MongoBinaries() {}

    private static Optional<String> chosenVersion() {
        return Optional.ofNullable(System.getProperty("porthole.mongodb")).filter(version -> !version.isBlank());
    }

    static String version() {
        return chosenVersion().orElse(DEFAULT_VERSION);
    }

    private static CondaForge condaBuild() {
        return new CondaForge("mongodb", version(), "mongod");
    }

    /** A mongod that is here already. The machine's own is passed over if it is not of the chosen version. */
    static Optional<Path> present() {
        return Programs.namedBy("MONGOD")
                .or(() -> Programs.onPath("mongod"))
                .filter(MongoBinaries::isOfChosenVersion)
                .or(() -> condaBuild().installed());
    }

    private static boolean isOfChosenVersion(Path mongod) {
        return chosenVersion()
                .map(version -> Programs.run(mongod.toString(), "--version").contains("db version v" + version))
                .orElse(true);
    }

    public static Path mongod() {
        return present()
                .or(() -> condaBuild().install())
                .orElseThrow(() -> new IllegalStateException("No MongoDB " + version() + " was found. Put mongod on"
                        + " PATH or name it in MONGOD, or install micromamba, mamba or conda, which will fetch it."
                        + " A running Docker engine is enough for the demo, but not for the tests of clusters."));
    }

    public static Path mongos() {
        Path mongod = mongod();
        return Optional.of(mongod.resolveSibling("mongos"))
                .filter(Programs::isProgram)
                .or(() -> Programs.onPath("mongos"))
                .orElseThrow(() -> new IllegalStateException("Install mongos beside " + mongod + " or on PATH."));
    }
}

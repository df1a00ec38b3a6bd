package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.process.CondaForge;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Programs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One version of a peer, installed into the cache folder on demand. Its install scripts are not run. */
record NpmPackage(String name, String version) {
    private static final int NODE_VERSION = 26;

    private static @Nullable Path node;

    static synchronized Path node() {
        if (node == null) {
            node = Programs.namedBy("NODE")
                    .or(() -> Programs.onPath("node").filter(NpmPackage::isNewEnough))
                    .or(() -> new CondaForge("nodejs", Integer.toString(NODE_VERSION), "node").install())
                    .orElseThrow(() -> new IllegalStateException("the peers need Node " + NODE_VERSION
                            + ": put it on PATH, name it in NODE, or install micromamba, mamba or conda"));
        }
        return node;
    }

    private static boolean isNewEnough(Path node) {
        return Integer.parseInt(Programs.run(node.toString(), "-p", "parseInt(process.versions.node) + ''")
                        .strip())
                >= NODE_VERSION;
    }

    private Path prefix() {
        return Programs.cache().resolve("peers").resolve(name.replace("@", "").replace('/', '-') + "-" + version);
    }

    Path folder() {
        return prefix().resolve("node_modules").resolve(name);
    }

    void install() {
        Path nodeFolder = node().getParent();
        Path done = prefix().resolve("installed");
        if (Files.exists(done)) {
            return;
        }
        System.err.println("Installing " + name + " " + version + " from npm into " + prefix());
        Path npm = Optional.of(node().resolveSibling("npm"))
                .filter(Programs::isProgram)
                .or(() -> Programs.onPath("npm"))
                .orElseThrow(() -> new IllegalStateException("there is no npm beside " + node() + " or on PATH"));
        ProcessBuilder install = new ProcessBuilder(
                npm.toString(),
                "install",
                "--prefix",
                prefix().toString(),
                "--ignore-scripts",
                "--no-audit",
                "--no-fund",
                "--no-update-notifier",
                name + "@" + version);
        install.environment()
                .put(
                        "PATH",
                        nodeFolder
                                + File.pathSeparator
                                + Programs.variable("PATH").orElse(""));
        Programs.run(install);
        Folders.write(done, "");
    }
}

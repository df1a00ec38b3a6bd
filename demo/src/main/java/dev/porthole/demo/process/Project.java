package dev.porthole.demo.process;

import java.nio.file.Files;
import java.nio.file.Path;

/** The checkout that holds the working directory, or that {@code -Dporthole.project} names. */
public final class Project {
    private Project() {}

    public static Path root() {
        Path start = Path.of(System.getProperty("porthole.project", "")).toAbsolutePath();
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("mcp-frontend/pom.xml"))) {
                return folder;
            }
        }
        throw new IllegalStateException(start + " is not inside a checkout of Porthole.");
    }

    public static Path launcher() {
        Path launcher = root().resolve("mcp-frontend/target/porthole/bin/porthole");
        if (!Programs.isProgram(launcher)) {
            throw new IllegalStateException(launcher + " is missing. Build it with: mvn package -DskipTests");
        }
        return launcher;
    }
}

package dev.porthole.demo.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds programs, and runs short ones to their end. */
public final class Programs {
    private Programs() {}

    /** An environment variable, where it is set and not blank. */
    public static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
    }

    public static Optional<Path> onPath(String name) {
        return variable("PATH").stream()
                .flatMap(path -> Arrays.stream(path.split(File.pathSeparator)))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, name))
                .filter(Programs::isProgram)
                .findFirst();
    }

    /** The program that a variable names. A wrong value is an error, never a reason to take another program. */
    public static Optional<Path> namedBy(String variable) {
        return variable(variable)
                .map(value -> Optional.of(Path.of(value).toAbsolutePath())
                        .filter(Programs::isProgram)
                        .or(() -> onPath(value))
                        .orElseThrow(() ->
                                new IllegalStateException(variable + " is " + value + ", which is not a program.")));
    }

    /** A program of the running JDK. */
    public static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    /** Where installed programs are kept between runs. */
    public static Path cache() {
        return variable("XDG_CACHE_HOME")
                .map(Path::of)
                .orElseGet(() -> Path.of(System.getProperty("user.home"), ".cache"))
                .resolve("porthole");
    }

    public static String run(String... command) {
        return run(new ProcessBuilder(List.of(command)));
    }

    /** Returns the program's output, or throws with it if the program fails. */
    public static String run(ProcessBuilder builder) {
        try {
            Process process = builder.redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", builder.command()) + " failed:\n" + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

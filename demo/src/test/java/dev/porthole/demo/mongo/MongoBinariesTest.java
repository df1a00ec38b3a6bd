package dev.porthole.demo.mongo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks for mongod from another JVM, whose PATH and cache hold only what each test puts there. */
class MongoBinariesTest {
    private final Map<String, String> environment = new HashMap<>();
    private Path home;

    public static void main(String[] arguments) {
        System.out.print(MongoBinaries.mongod());
    }

    @BeforeEach
    void emptyMachine(@TempDir Path folder) throws IOException {
        home = folder;
        environment.put("PATH", Files.createDirectory(home.resolve("bin")).toString());
        environment.put("XDG_CACHE_HOME", home.resolve("cache").toString());
    }

    @Test
    void withNothingToUseItSaysWhatToInstall() {
        assertThatThrownBy(() -> look("")).hasMessageContainingAll("MONGOD", "micromamba", "Docker");
    }

    @Test
    void theVariableGoesBeforeThePath() throws IOException {
        Path onPath = program("bin/mongod", "");
        assertThat(look("")).endsWith(onPath.toString());

        Path named = program("other", "");
        environment.put("MONGOD", named.toString());

        assertThat(look("")).endsWith(named.toString());
    }

    @Test
    void aWrongVariableIsAnErrorEvenWithAMongodOnThePath() throws IOException {
        program("bin/mongod", "");
        environment.put("MONGOD", home.resolve("missing").toString());

        assertThatThrownBy(() -> look("")).hasMessageContaining("which is not a program");
    }

    @Test
    void aChosenVersionThatTheMachineLacksIsInstalledFromCondaForgeAlone() throws IOException {
        program("bin/mongod", "echo 'db version v8.0.1'");
        Path bin = home.resolve("cache/porthole/mongodb-5.0/bin");
        program("bin/mamba", """
                PATH=/bin:/usr/bin
                echo "$@" > '%s/asked'
                mkdir -p '%2$s' && touch '%2$s/mongod' && chmod +x '%2$s/mongod'
                """.formatted(home, bin));

        assertThat(look("5.0")).endsWith(bin.resolve("mongod").toString());
        assertThat(home.resolve("asked")).content().contains("--override-channels --channel conda-forge mongodb=5.0");
    }

    private Path program(String name, String script) throws IOException {
        Path file = Files.writeString(home.resolve(name), "#!/bin/sh\n" + script);
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }

    private String look(String version) {
        ProcessBuilder java = new ProcessBuilder(
                Programs.jdkTool("java"), "-Dporthole.mongodb=" + version, MongoBinariesTest.class.getName());
        java.environment().clear();
        java.environment().putAll(environment);
        java.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return Programs.run(java);
    }
}

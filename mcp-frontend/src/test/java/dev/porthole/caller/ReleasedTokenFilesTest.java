package dev.porthole.caller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.porthole.ejson.Json;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** The files are as commit f264f7e printed or documented them. Operators have such files, so never edit these. */
class ReleasedTokenFilesTest {
    @Test
    void theFileThatTheCommandPrintedLoads() throws IOException {
        assertThat(entries("printed.json")).containsExactly(entry("17daea59", "{'sub': 'agent'}", Instant.MAX));
    }

    @Test
    void aFileOfSeveralPrintedEntriesLoadsWhole() throws IOException {
        assertThat(entries("collected.json"))
                .containsExactlyInAnyOrder(
                        entry("71c663e0", """
                                {'sub': 'support-bot', 'org': 'acme', 'groups': ['finance', 'é'], 'level': 3,
                                 'id': 9007199254740993, 'realm': {'admin': false}}
                                """, Instant.parse("2099-01-31T00:00:00Z")),
                        entry("cf25dc49", "{'sub': 'reports'}", Instant.parse("2099-01-31T08:20:30.500Z")));
    }

    @Test
    void theDocumentedFileLoads() throws IOException {
        assertThat(entries("documented.json"))
                .containsExactly(entry(
                        "ba7816bf",
                        "{'sub': 'billing-agent', 'org': 'acme', 'groups': ['finance']}",
                        Instant.parse("2030-01-01T00:00:00Z")));
    }

    private static Tuple entry(String startOfHash, String claims, Instant expires) {
        return tuple(startOfHash, Json.parse(claims.replace('\'', '"')), expires);
    }

    private static List<Tuple> entries(String name) throws IOException {
        try (InputStream file = ReleasedTokenFilesTest.class.getResourceAsStream("/tokens/f264f7e/" + name)) {
            return new TokenFileReader()
                    .read(file.readAllBytes(), Assertions::fail).entrySet().stream()
                            .map(token -> tuple(
                                    token.getKey().substring(0, 8),
                                    token.getValue().caller().claims(),
                                    token.getValue().expires()))
                            .toList();
        }
    }
}

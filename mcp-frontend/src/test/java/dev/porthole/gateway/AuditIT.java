package dev.porthole.gateway;

import static dev.porthole.gateway.Requests.owners;
import static dev.porthole.gateway.Requests.records;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Waiting;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceRequest;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class AuditIT {
    private final Launcher launcher =
            Tenants.launcher().set("MCP_CALLER_CLAIMS", "{\"sub\": \"reports\", \"org\": \"org-7\"}");

    @Test
    void everyCallHasALineWithItsShapeAndNoValuesEvenWhenLogsAreSilent() {
        try (Porthole porthole = launcher.set("LOG_LEVEL", "silent").stdio()) {
            Reply page = porthole.call(
                    "find", "{database: 'tenants', collection: 'invoices', filter: {owner: {$ne: 'classified'}}}");
            porthole.call("count", "{database: 'tenants', collection: 'invoices', filter: {total: 'classified'}}");
            porthole.call("describe", "{}");
            porthole.client()
                    .readResource(
                            ReadResourceRequest.builder("mongodb://collections").build());

            List<JsonNode> records = records(porthole.log(), "call");
            assertThat(records)
                    .extracting(record -> record.path("tool").asString() + " "
                            + record.path("verdict").asString())
                    .containsExactly("find ok", "count refused", "describe ok", "resources/read ok");
            assertThat(porthole.log()).doesNotContain("classified", "org-7");
            JsonNode find = records.get(0);
            assertThat(Instant.parse(find.path("time").asString())).isBefore(Instant.now());
            assertThat(find.path("sub").asString()).isEqualTo("reports");
            assertThat(find.path("role").asString()).isEqualTo("member");
            assertThat(find.at("/touched/tenants.invoices"))
                    .extracting(JsonNode::asString)
                    .contains("owner", "number");
            assertThat(find.path("shape").toString()).contains("owner", "$ne");
            assertThat(find.path("rows").asInt()).isEqualTo(Tenants.INVOICES_EACH);
            assertThat(find.path("bytes").asInt()).isEqualTo(page.text().length());
            assertThat(find.path("durationMs").asDouble()).isPositive();
        }
    }

    @Test
    void noDataLeavesWhileTheFileCannotBeWritten(@TempDir Path folder) throws IOException {
        Path logs = Files.createDirectory(folder.resolve("logs"));
        Path file = logs.resolve("audit.log");
        try (Porthole porthole = launcher.set("MCP_AUDIT_PATH", file.toString()).stdio()) {
            owners(porthole.call("find", Tenants.INVOICES));
            assertThat(records(Folders.read(file), "call")).hasSize(1);

            Files.move(logs, folder.resolve("gone"));
            assertWithheld(porthole);

            Files.createDirectory(logs);
            assertThat(owners(porthole.call("find", Tenants.INVOICES))).isNotEmpty();
            assertThat(records(Folders.read(file), "call")).hasSize(1);
        }
    }

    @Test
    void aPipeThatNobodyReadsFailsCallsAndDoesNotHangTheServer(@TempDir Path folder) throws IOException {
        Path pipe = folder.resolve("pipe");
        Programs.run("mkfifo", pipe.toString());
        try (RandomAccessFile reader = new RandomAccessFile(pipe.toFile(), "rw");
                Porthole porthole =
                        launcher.set("MCP_AUDIT_PATH", pipe.toString()).stdio()) {
            assertWithheld(porthole);
            assertThat(porthole.client().listTools().tools()).isNotEmpty();

            assertThat(reader.read(new byte[1 << 20])).isPositive();

            Waiting.until(
                    "calls work again",
                    () -> !porthole.call("find", Tenants.INVOICES).isError());
        }
    }

    @Test
    void failedLoginsBeyondAHundredAreSummedUp(@TempDir Path folder) {
        Path file = folder.resolve("audit.log");
        try (Porthole porthole = launcher.set("MCP_AUDIT_PATH", file.toString()).http()) {
            for (int i = 0; i < 300; i++) {
                Requests.find(porthole, "wrong");
            }
        }

        assertThat(records(Folders.read(file), "login").stream()
                        .mapToInt(record -> record.path("count").asInt(1))
                        .summaryStatistics())
                .satisfies(counts -> assertThat(counts.getSum()).isEqualTo(300))
                .satisfies(counts -> assertThat(counts.getCount()).isLessThan(210));
    }

    @Test
    void theTrailCanBeSwitchedOff() {
        try (Porthole porthole = launcher.set("MCP_AUDIT_ENABLED", "false").stdio()) {
            assertThat(owners(porthole.call("find", Tenants.INVOICES))).isNotEmpty();

            assertThat(records(porthole.log(), "call")).isEmpty();
        }
    }

    private static void assertWithheld(Porthole porthole) {
        Reply reply;
        int calls = 0;
        do {
            reply = porthole.call("find", Tenants.INVOICES);
        } while (!reply.isError() && ++calls < 10_000);
        assertThat(reply.text()).contains("audit trail cannot be written").doesNotContain("org-7");
    }
}

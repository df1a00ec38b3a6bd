package dev.porthole.gateway;

import static dev.porthole.gateway.Requests.records;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.caller.LocalIssuer;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Waiting;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ReplicasIT {
    private record Seen(String tenant, String field) {}

    private final Map<String, Seen> byTrace = new ConcurrentHashMap<>();
    private final AtomicLong calls = new AtomicLong();
    private volatile boolean calling = true;

    @Test
    void fiftyTenantsOnTwoReplicasDuringReloadsSeeOnlyTheirRowsAndEachCallHasItsLine(@TempDir Path folder)
            throws Exception {
        ConfigMap policy = new ConfigMap(folder, "policy.json", Tenants.policy("number"));
        ExecutorService threads = Executors.newFixedThreadPool(Tenants.COUNT);
        try (LocalIssuer issuer = LocalIssuer.start()) {
            Launcher launcher = Tenants.trusting(issuer).policy(policy.path()).set("MONGODB_QUERY_TIMEOUT_MS", "60000");
            try (Porthole first = launcher.http();
                    Porthole second = launcher.http()) {
                List<Porthole> replicas = List.of(first, second);
                List<Future<Object>> tenants = IntStream.range(0, Tenants.COUNT)
                        .mapToObj(
                                n -> threads.submit(() -> keepCalling(issuer, Tenants.name(n), replicas), new Object()))
                        .toList();

                for (String field : List.of("number", "total", "number", "total")) {
                    policy.update(Tenants.policy(field));
                    Waiting.until("both replicas show " + field, () -> allShow(field, issuer, replicas));
                }
                policy.update(Tenants.policy("number").replace("requiredFilter", "requiredFitler"));
                Waiting.until(
                        "both refuse the bad policy",
                        () -> replicas.stream()
                                .allMatch(replica -> replica.log().contains("policy file was not reloaded")));
                calling = false;
                for (Future<Object> tenant : tenants) {
                    tenant.get();
                }

                assertThat(allShow("total", issuer, replicas)).isTrue();
                assertRecordsMatchReplies(records(first.log() + second.log(), "call"));
            }
        } finally {
            calling = false;
            threads.shutdown();
        }
    }

    private void keepCalling(LocalIssuer issuer, String tenant, List<Porthole> replicas) {
        String token = token(issuer, tenant);
        do {
            replicas.forEach(replica -> fieldShown(replica, tenant, token));
        } while (calling);
    }

    private boolean allShow(String field, LocalIssuer issuer, List<Porthole> replicas) {
        String tenant = Tenants.name(0);
        return replicas.stream().allMatch(replica -> field.equals(fieldShown(replica, tenant, token(issuer, tenant))));
    }

    private static String token(LocalIssuer issuer, String tenant) {
        return LocalIssuer.sign(issuer.claims(tenant).claim("org", tenant));
    }

    /** Makes one call, checks its rows, and tells by their field which policy it saw. */
    private String fieldShown(Porthole replica, String tenant, String token) {
        String trace = "%032x".formatted(calls.incrementAndGet());
        Reply reply = Requests.reply(Requests.send(Requests.toolCall(replica, token, "find", Tenants.INVOICES)
                        .header("traceparent", "00-" + trace + "-00f067aa0ba902b7-01"))
                .join());

        assertThat(Requests.owners(reply)).hasSize(Tenants.INVOICES_EACH).containsOnly(tenant);
        String field = reply.json().at("/documents/0").has("number") ? "number" : "total";
        byTrace.put(trace, new Seen(tenant, field));
        return field;
    }

    private void assertRecordsMatchReplies(List<JsonNode> records) throws Exception {
        Map<String, String> fieldByHash = Map.of(hash("number"), "number", hash("total"), "total");

        assertThat(records).hasSize(byTrace.size());
        for (JsonNode record : records) {
            assertThat(byTrace.remove(record.path("traceId").asString()))
                    .isEqualTo(new Seen(
                            record.path("sub").asString(),
                            fieldByHash.get(record.path("policyHash").asString())));
        }
        assertThat(records.stream().collect(groupingBy(record -> record.path("sub"), counting())))
                .hasSize(Tenants.COUNT);
    }

    private static String hash(String field) throws Exception {
        return HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256")
                        .digest(Tenants.policy(field).getBytes(UTF_8)));
    }
}

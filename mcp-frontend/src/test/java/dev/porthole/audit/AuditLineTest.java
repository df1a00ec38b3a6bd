package dev.porthole.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Namespace;
import dev.porthole.demo.client.Reply;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class AuditLineTest {
    @Test
    void aCallersTextCannotForgeALineOrAKey() {
        String subject = "a\",\"verdict\":\"ok\"}\n{\\\r\0é";

        String line = new String(new AuditLine("call").text("sub", subject).toBytes(), UTF_8);

        assertThat(line).hasLineCount(1).endsWith("}\n");
        assertThat(Reply.parse(line).get("sub").asString()).isEqualTo(subject);
    }

    @Test
    void aHugeCallGivesABoundedLineThatStillNamesEveryCollection() {
        Map<Namespace, Set<String>> touched = new LinkedHashMap<>();
        touched.put(
                new Namespace("shop", "wide"),
                IntStream.range(0, 50_000).mapToObj(n -> "field" + n).collect(Collectors.toSet()));
        touched.put(new Namespace("shop", "joined"), Set.of("code"));

        JsonNode record =
                parse(new AuditLine("call").text("sub", "😀".repeat(100_000)).touched(touched));

        assertThat(record.toString()).hasSizeLessThan(10_000);
        assertThat(record.get("touched").propertyNames()).containsExactly("shop.wide", "shop.joined");
        assertThat(record.get("touchedTruncated").asBoolean()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 7_000, 42_000, 999_000, 1_005_000, 12_345_678_000L})
    void aDurationIsInMilliseconds(long nanos) {
        assertThat(parse(new AuditLine("call").duration(nanos))
                        .get("durationMs")
                        .asDouble())
                .isEqualTo(nanos / 1e6);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secret",
                "00-00000000000000000000000000000000-00f067aa0ba902b7-01",
                "ff-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01",
                "00-4bf92f3577b34da6a3ce929d0e0e473\"-00f067aa0ba902b7-01"
            })
    void aMalformedTraceparentIsLeftOut(String traceparent) {
        assertThat(parse(new AuditLine("call").trace(traceparent)).has("traceId"))
                .isFalse();
    }

    private static JsonNode parse(AuditLine line) {
        return Reply.parse(new String(line.toBytes(), UTF_8));
    }
}

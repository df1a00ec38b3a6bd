package dev.porthole.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.ejson.Json;
import dev.porthole.ejson.JsonBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallShapeTest {
    @Test
    void namesStayTextAndValuesStayOut() {
        assertThat(shapeOf(Map.of("filter", Map.of("a\"\né", Map.of("$in", List.of("secret", "$secret"))))))
                .isEqualTo("{\"filter\":{\"a\\\"\\né\":{\"$in\":[\"?\"]}}}");
    }

    @Test
    void aHugeCallIsCutToValidJson() {
        List<Map<String, Integer>> many = IntStream.range(0, 5000)
                .mapToObj(n -> Map.of("😀".repeat(99) + n, n))
                .toList();

        String shape = shapeOf(Map.of("filter", Map.of("$or", many)));

        assertThat(shape.getBytes(UTF_8)).hasSizeLessThan(2500);
        assertThat(Json.parse(shape)).asString().endsWith("…]}}");
    }

    private static String shapeOf(Map<String, ?> arguments) {
        JsonBuffer json = new JsonBuffer(16);
        CallShape.write(arguments, json);
        return new String(json.toBytes(), UTF_8);
    }
}

package dev.porthole.promise;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.command.Tool;
import dev.porthole.ejson.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Any bytes, sent as a call's arguments, end in a refusal or in a command that passes the gate. */
public final class ArgumentsFuzzTarget {
    private ArgumentsFuzzTarget() {}

    /** The first byte chooses the tool, and the rest is the JSON. */
    @SuppressWarnings("unchecked")
    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0) {
            return;
        }
        Object arguments;
        try {
            arguments = Json.parse(Arrays.copyOfRange(input, 1, input.length));
        } catch (Json.Malformed refused) {
            return;
        }
        if (arguments instanceof Map<?, ?> object) {
            OfflineGuard.ALL.get(0).submit(Tool.values()[input[0] & 3], (Map<String, ?>) object);
        }
    }

    static List<byte[]> seeds() {
        return IntStream.range(0, 300)
                .mapToObj(OfflineGuard.ALL.get(0)::query)
                .map(query ->
                        ((char) query.tool().ordinal() + Notation.json(OfflineGuard.arguments(query))).getBytes(UTF_8))
                .toList();
    }
}

package dev.porthole.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

final class Policies {
    private Policies() {}

    /** Collections {@code año0}, {@code año1} and so on, in the database {@code shop}. */
    static Role role(int collections, int fields) {
        String paths =
                IntStream.range(0, fields).mapToObj(i -> "\"field" + i + '"').collect(joining(","));
        String rules = IntStream.range(0, collections)
                .mapToObj(i -> "\"año" + i + "\": {\"allowedFields\": [" + paths + "]}")
                .collect(joining(","));
        String policy = "{\"version\": 1, \"databases\": {\"shop\": {\"collections\": {" + rules + "}}}}";
        return Proxy.readPolicy(policy.getBytes(UTF_8), Set.of("shop"))
                .roleFor(Map.of())
                .orElseThrow();
    }
}

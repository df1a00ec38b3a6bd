package dev.porthole.demo.bench.loads;

import dev.porthole.demo.client.Reply;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One question in two forms: the call that a server with a policy gets, and the best safe command that a person would
 * write for the same answer. Both hold {@link #KEY} where a value varies from call to call.
 */
public record Question(String tool, ObjectNode arguments, Optional<ObjectNode> byHand) {
    public static final String KEY = "@key";

    static Question of(String tool, BenchCollection collection, String arguments, String command) {
        return new Question(
                tool,
                arguments(collection, arguments),
                Optional.of(object(command).put("maxTimeMS", 10_000)));
    }

    /** A question that only a server with a policy can be asked. */
    static Question ofPolicy(String tool, BenchCollection collection, String arguments) {
        return new Question(tool, arguments(collection, arguments), Optional.empty());
    }

    private static ObjectNode arguments(BenchCollection collection, String rest) {
        return object(rest).put("database", BenchCollection.DATABASE).put("collection", collection.title());
    }

    private static ObjectNode object(String members) {
        return (ObjectNode) Reply.parse("{" + members + "}");
    }

    Question withKey(String key) {
        return new Question(tool, withKey(arguments, key), byHand.map(command -> withKey(command, key)));
    }

    private static ObjectNode withKey(ObjectNode template, String key) {
        return (ObjectNode) Reply.parse(template.toString().replace(KEY, key));
    }

    public String collection() {
        return arguments.path("collection").asString();
    }

    public ObjectNode command() {
        return byHand.orElseThrow();
    }

    /** A count, distinct or aggregate command as a pipeline. The first two give each value as the {@code value} of a row. */
    public ArrayNode pipeline() {
        ObjectNode command = command();
        String match = "{$match: " + command.path("query") + "}";
        if (command.has("count")) {
            return (ArrayNode) Reply.parse("[" + match + ", {$count: 'value'}]");
        }
        if (command.has("distinct")) {
            return (ArrayNode) Reply.parse("[" + match + ", {$group: {_id: '$"
                    + command.path("key").asString() + "'}}, {$project: {_id: 0, value: '$_id'}}]");
        }
        return (ArrayNode) command.path("pipeline");
    }
}

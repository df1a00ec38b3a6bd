package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Rpc;
import dev.porthole.demo.client.Reply;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import tools.jackson.databind.JsonNode;

/** The tools that Porthole and mcp-mongodb have in common. */
final class PolicyTools {
    private PolicyTools() {}

    static Call call(Input input) {
        return new Call(Rpc.toolCall(input.question().tool(), input.question().arguments()), reply -> {
            JsonNode result = Rpc.result(reply);
            String text = result.at("/content/0/text").asString();
            boolean refused = result.path("isError").asBoolean();
            if (refused != input.load().equals(Load.REFUSAL)) {
                throw new IllegalStateException(refused ? "refused" : "not refused");
            }
            if (refused) {
                requireFilterRefusal(Reply.parse(text));
            } else {
                input.check(input.load().equals(Load.DESCRIBE) ? readableFields(text) : rows(BsonDocument.parse(text)));
            }
        });
    }

    /** A busy server also gives errors, but none that points into the filter. */
    private static void requireFilterRefusal(JsonNode refusal) {
        if (!refusal.has("error") || !refusal.path("path").asString().startsWith("filter")) {
            throw new IllegalStateException("refused for another reason");
        }
    }

    static List<BsonValue> readableFields(String description) {
        return BsonArray.parse(
                Reply.parse(description).findPath("readableFields").toString());
    }

    private static List<BsonValue> rows(BsonDocument page) {
        if (page.containsKey("count")) {
            return List.of(page.getNumber("count"));
        }
        return page.getArray(page.containsKey("values") ? "values" : "documents");
    }
}

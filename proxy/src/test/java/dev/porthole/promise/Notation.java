package dev.porthole.promise;

import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Reads the shell's short notation, in which these tests write JSON, without the product's own readers. */
public final class Notation {
    private static final JsonMapper LENIENT = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(1000)
                            .build())
                    .build())
            .enable(JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES, JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .build();

    private Notation() {}

    /** As a client's arguments arrive. */
    public static Map<String, Object> tree(String text) {
        try {
            return LENIENT.readValue(text, new TypeReference<>() {});
        } catch (JacksonException e) {
            throw new IllegalArgumentException(text, e);
        }
    }

    public static String json(String text) {
        return LENIENT.valueToTree(tree(text)).toString();
    }

    static BsonValue value(String text) {
        return BsonDocument.parse("{value: " + text + "}").get("value");
    }
}

package dev.porthole.mcp;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

public final class RequestIds {
    private static final int LONGEST_ID = Long.toString(Long.MIN_VALUE).length();

    private RequestIds() {}

    static @Nullable Object valid(@Nullable Object id) {
        return id instanceof String || id instanceof Integer || id instanceof Long ? id : null;
    }

    /**
     * The id of a message that is refused whole, as far as it can be read. An error without it leaves the client
     * waiting, and many clients write the id last.
     */
    public static @Nullable Object find(InputStream message) {
        try (JsonParser json = Skimming.FACTORY.createParser(ObjectReadContext.empty(), message)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            for (String name = json.nextName(); name != null; name = json.nextName()) {
                JsonToken value = json.nextToken();
                if (name.equals("id") && value == JsonToken.VALUE_STRING) {
                    return json.getString();
                }
                if (name.equals("id") && value == JsonToken.VALUE_NUMBER_INT) {
                    // Reading a number takes quadratic time, and no longer one is an id.
                    return json.getStringLength() > LONGEST_ID ? null : valid(json.getNumberValue());
                }
                json.skipChildren();
            }
            return null;
        } catch (JacksonException unreadable) {
            return null;
        }
    }

    /** Keeps nothing that it passes over, so it can go further than the strict parser in bounded memory. */
    private static final class Skimming {
        static final JsonFactory FACTORY = JsonFactory.builder()
                .configureForJackson2()
                .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(200_000)
                        .maxNumberLength(1 << 20)
                        .maxNameLength(1 << 20)
                        .maxStringLength(1 << 20)
                        .build())
                .build();
    }
}

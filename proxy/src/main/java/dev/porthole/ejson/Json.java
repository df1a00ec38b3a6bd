package dev.porthole.ejson;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.porthole.command.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * JSON as a plain tree: {@code Map} (in the order of the text), {@code List}, {@code String}, {@code Boolean},
 * {@code Integer}, {@code Long}, {@code BigInteger}, {@code Double}, {@code BigDecimal} and null. A fraction is a
 * {@code BigDecimal} only where a double would lose some of its digits.
 */
public final class Json {
    /** MongoDB's own limit for a command. */
    public static final int MAX_DEPTH = 200;

    private static final JsonFactory STRICT = JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();
    private static final JsonFactory HANDWRITTEN = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_YAML_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA)
            .streamReadConstraints(STRICT.streamReadConstraints())
            .build();

    /** Text that is not JSON, or is past a limit. The message gives the cause and the place. */
    public static final class Malformed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Malformed(String message) {
            super(message, null, false, false);
        }

        public String reason() {
            return String.valueOf(getMessage());
        }
    }

    /** Opens a parser over text in memory. */
    private interface Source {
        JsonParser open() throws IOException;
    }

    private Json() {}

    /** Its parsers refuse too much depth. */
    public static JsonFactory factory() {
        return STRICT;
    }

    public static @Nullable Object parse(byte[] text) {
        return parse(() -> STRICT.createParser(text), Json::refuseDuplicate);
    }

    public static @Nullable Object parse(String text) {
        return parse(() -> STRICT.createParser(text), Json::refuseDuplicate);
    }

    /**
     * For the files that operators edit, which may hold comments and trailing commas.
     *
     * @param onDuplicate sees the parser after each member whose key came before
     */
    public static @Nullable Object parseHandwritten(byte[] file, Consumer<JsonParser> onDuplicate) {
        return parse(() -> HANDWRITTEN.createParser(file), onDuplicate);
    }

    private static void refuseDuplicate(JsonParser parser) {
        String key = String.valueOf(parser.getParsingContext().getCurrentName());
        throw new Malformed(describe(new JsonParseException(parser, "Duplicate field '" + Names.shorten(key) + "'")));
    }

    private static @Nullable Object parse(Source source, Consumer<JsonParser> onDuplicate) {
        try (JsonParser parser = source.open()) {
            if (parser.nextToken() == null) {
                throw new Malformed("The text is empty");
            }
            Object tree = read(parser, onDuplicate);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "More text follows the end of the JSON value");
            }
            return tree;
        } catch (IOException e) {
            throw new Malformed(describe(e));
        }
    }

    private static @Nullable Object read(JsonParser parser, Consumer<JsonParser> onDuplicate) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser, onDuplicate);
            case START_ARRAY -> readArray(parser, onDuplicate);
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            case VALUE_NULL -> null;
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber(parser);
            default -> throw new JsonParseException(parser, "Expected a value");
        };
    }

    private static Map<String, @Nullable Object> readObject(JsonParser parser, Consumer<JsonParser> onDuplicate)
            throws IOException {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            int before = members.size();
            parser.nextToken();
            members.put(key, read(parser, onDuplicate));
            if (members.size() == before) {
                onDuplicate.accept(parser);
            }
        }
        return members;
    }

    private static List<@Nullable Object> readArray(JsonParser parser, Consumer<JsonParser> onDuplicate)
            throws IOException {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements.add(read(parser, onDuplicate));
        }
        return elements;
    }

    private static Number readNumber(JsonParser parser) throws IOException {
        Number number;
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT) {
            number = parser.getNumberValue();
        } else {
            number = Numbers.fraction(parser.getText());
        }
        if (number == null || Double.isInfinite(number.doubleValue())) {
            throw new JsonParseException(parser, "The number " + Names.shorten(parser.getText()) + " is out of range");
        }
        return number;
    }

    private static String describe(IOException failure) {
        if (!(failure instanceof JsonProcessingException json)) {
            return "The text is not valid UTF-8";
        }
        // Jackson's messages end in advice on its own settings, which is of no use to whoever wrote the text.
        String cause = json instanceof JsonEOFException
                ? "The text ends before its last bracket or quote is closed"
                : json.getOriginalMessage()
                        .replaceAll(
                                "(?s), from `[^`]*`|:? \\(?(for \\w+ starting|not recognized as|consider|enable) .*",
                                "");
        JsonLocation at = json.getLocation();
        String bounded = cause.length() > 200 ? Names.shorten(cause) : cause;
        return at == null ? bounded : bounded + " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")";
    }
}

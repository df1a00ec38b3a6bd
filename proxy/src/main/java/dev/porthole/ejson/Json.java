package dev.porthole.ejson;

import dev.porthole.command.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * JSON as a plain tree: {@code Map} (in the order of the text), {@code List}, {@code String}, {@code Boolean},
 * {@code Integer}, {@code Long}, {@code BigInteger}, {@code Double}, {@code BigDecimal} and null. A fraction is a
 * {@code BigDecimal} only where a double would lose some of its digits.
 */
public final class Json {
    /** MongoDB's own limit for a command. */
    public static final int MAX_DEPTH = 200;

    private static final int MAX_STRING_LENGTH = 20_000_000;
    private static final String DUPLICATE = "Duplicate Object property \"";

    // The older defaults escape surrogates, paired or not, and keep buffers by thread, not in one contended queue.
    private static final JsonFactory STRICT = JsonFactory.builder()
            .configureForJackson2()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(MAX_STRING_LENGTH)
                    .build())
            .build();
    private static final JsonFactory HANDWRITTEN = STRICT.rebuild()
            .disable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_YAML_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA)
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

    private Json() {}

    /** Its parsers refuse too much depth. */
    public static JsonFactory factory() {
        return STRICT;
    }

    public static @Nullable Object parse(byte[] text) {
        return parse(() -> STRICT.createParser(ObjectReadContext.empty(), text), parser -> {});
    }

    public static @Nullable Object parse(String text) {
        return parse(() -> STRICT.createParser(ObjectReadContext.empty(), text), parser -> {});
    }

    /**
     * For the files that operators edit, which may hold comments and trailing commas.
     *
     * @param onDuplicate sees the parser after each member whose key came before
     */
    public static @Nullable Object parseHandwritten(byte[] file, Consumer<JsonParser> onDuplicate) {
        return parse(() -> HANDWRITTEN.createParser(ObjectReadContext.empty(), file), onDuplicate);
    }

    private static @Nullable Object parse(Supplier<JsonParser> source, Consumer<JsonParser> onDuplicate) {
        try (JsonParser parser = source.get()) {
            if (parser.nextToken() == null) {
                throw new Malformed("The text is empty");
            }
            Object tree = read(parser, onDuplicate);
            if (parser.nextToken() != null) {
                throw new StreamReadException(parser, "More text follows the end of the JSON value");
            }
            return tree;
        } catch (JacksonException e) {
            throw new Malformed(describe(e));
        }
    }

    private static @Nullable Object read(JsonParser parser, Consumer<JsonParser> onDuplicate) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser, onDuplicate);
            case START_ARRAY -> readArray(parser, onDuplicate);
            case VALUE_STRING -> parser.getString();
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            case VALUE_NULL -> null;
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber(parser);
            default -> throw new StreamReadException(parser, "Expected a value");
        };
    }

    private static Map<String, @Nullable Object> readObject(JsonParser parser, Consumer<JsonParser> onDuplicate) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            int before = members.size();
            parser.nextToken();
            members.put(key, read(parser, onDuplicate));
            if (members.size() == before) {
                onDuplicate.accept(parser);
            }
        }
        return members;
    }

    private static List<@Nullable Object> readArray(JsonParser parser, Consumer<JsonParser> onDuplicate) {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements.add(read(parser, onDuplicate));
        }
        return elements;
    }

    private static Number readNumber(JsonParser parser) {
        Number number;
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT) {
            number = parser.getNumberValue();
        } else {
            number = Numbers.fraction(parser.getString());
        }
        if (number == null || Double.isInfinite(number.doubleValue())) {
            throw new StreamReadException(
                    parser, "The number " + Names.shorten(parser.getString()) + " is out of range");
        }
        return number;
    }

    private static String describe(JacksonException failure) {
        if (failure instanceof JacksonIOException) {
            return "The text is not valid UTF-8";
        }
        String cause = failure instanceof UnexpectedEndOfInputException
                ? "The text ends before its last bracket or quote is closed"
                : reword(failure.getOriginalMessage());
        return locate(cause.length() > 200 ? Names.shorten(cause) : cause, failure.getLocation());
    }

    /** Jackson's messages end in advice on its own settings, which is of no use to whoever wrote the text. */
    private static String reword(String message) {
        if (message.startsWith(DUPLICATE)) {
            return "Duplicate field '" + Names.shorten(message.substring(DUPLICATE.length(), message.length() - 1))
                    + "'";
        }
        return message.replaceAll(
                        "(?s), from `[^`]*`|:? \\(?(for \\w+ starting|not recognized as|consider|enable) .*", "")
                .replaceFirst("require enabling `.*", "are not allowed")
                .replace("property name", "field name");
    }

    private static String locate(String cause, @Nullable TokenStreamLocation at) {
        return at == null ? cause : cause + " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")";
    }
}

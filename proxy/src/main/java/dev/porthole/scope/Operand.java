package dev.porthole.scope;

import dev.porthole.ejson.TextValues;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * What a scope compares stored values with: a claim's values, or the policy's own.
 *
 * @param unconverted the literals as written, where they were converted. A document may hold either.
 * @param stated the kind that the policy gives to the field or to the claim
 * @param byBytes whether equal text must have equal bytes too, whatever the collation says
 */
record Operand(
        List<BsonValue> values,
        List<BsonValue> unconverted,
        @Nullable Kind stated,
        boolean isClaim,
        boolean byBytes) {
    /** In characters. MongoDB refuses a pattern of some 16 kB. */
    private static final int PATTERN_SIZE = 2000;

    /** Some of the texts, and a pattern that matches just those. A pattern knows no collation. */
    record Texts(List<BsonValue> values, BsonRegularExpression pattern) {}

    List<Operand> each() {
        return values.stream()
                .map(value -> new Operand(List.of(value), List.of(), stated, isClaim, byBytes))
                .toList();
    }

    /** The stored values that surely are one of these. */
    List<BsonValue> matches() {
        if (!isClaim || stated != null) {
            return unconverted.isEmpty()
                    ? values
                    : Stream.concat(values.stream(), unconverted.stream())
                            .distinct()
                            .toList();
        }
        List<BsonValue> matches = new ArrayList<>(values);
        for (BsonValue value : values) {
            if (value instanceof BsonString text) {
                BsonValue id = TextValues.objectId(text.getValue());
                BsonValue other = id == null ? TextValues.uuid(text.getValue()) : id;
                if (other != null) {
                    matches.add(other);
                }
            }
        }
        return matches;
    }

    /** The stored values that may be meant as one of these. */
    List<BsonValue> spellings() {
        return Stream.concat(values.stream(), unconverted.stream())
                .flatMap(value -> Spellings.all(value).stream())
                .distinct()
                .toList();
    }

    /** The values, in each type that they can be read as. */
    List<BsonValue> readings() {
        return stated != null
                ? values
                : values.stream()
                        .flatMap(value -> Spellings.readings(value).stream())
                        .toList();
    }

    /** The kinds of stored value that can be compared with it. Empty where it has no kind, and so none is foreign. */
    EnumSet<Kind> kinds() {
        EnumSet<Kind> kinds = EnumSet.noneOf(Kind.class);
        for (BsonValue reading : readings()) {
            Kind kind = Kind.of(reading);
            if (kind != null) {
                kinds.add(stated == null ? kind : stated);
            }
        }
        return kinds;
    }

    /**
     * The same, for a test of equality. The policy's own value for a field of no stated type says nothing of the field's
     * other values: {@code {deleted: {$ne: true}}} keeps a document that holds 0.
     */
    EnumSet<Kind> kindsThatCanDiffer() {
        return isClaim || stated != null ? kinds() : EnumSet.noneOf(Kind.class);
    }

    boolean needsPattern(BsonValue value) {
        return byBytes && value.isString();
    }

    /** The texts that must match by bytes. */
    List<Texts> texts() {
        List<Texts> groups = new ArrayList<>();
        List<BsonValue> group = new ArrayList<>();
        int size = 0;
        for (BsonValue value : values) {
            if (needsPattern(value)) {
                group.add(value);
                size += value.asString().getValue().length() + 1;
            }
            if (size > PATTERN_SIZE) {
                groups.add(textsOf(group));
                group = new ArrayList<>();
                size = 0;
            }
        }
        if (!group.isEmpty()) {
            groups.add(textsOf(group));
        }
        return groups;
    }

    private static Texts textsOf(List<BsonValue> texts) {
        StringJoiner choices = new StringJoiner("|", "\\A(?:", ")\\z");
        for (BsonValue text : texts) {
            StringBuilder quoted = new StringBuilder();
            for (char c : text.asString().getValue().toCharArray()) {
                boolean isPlain = c > Byte.MAX_VALUE || Character.isLetterOrDigit(c);
                quoted.append(
                        isPlain ? String.valueOf(c) : "\\x" + HexFormat.of().toHexDigits((byte) c));
            }
            choices.add(quoted);
        }
        return new Texts(texts, new BsonRegularExpression(choices.toString()));
    }
}

package dev.porthole.cli.authoring;

import dev.porthole.command.FieldType;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.bson.BsonArray;
import org.bson.BsonBinarySubType;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** What a sample shows of one field and of those beneath it. The elements of an array count as its values. */
final class SampledField {
    static final Set<FieldType> NUMBERS =
            EnumSet.of(FieldType.INT, FieldType.LONG, FieldType.DOUBLE, FieldType.DECIMAL);

    private static final int MAX_CHILDREN = 2000;

    private final Map<String, SampledField> children = new LinkedHashMap<>();
    private final Set<FieldType> types = EnumSet.noneOf(FieldType.class);
    private int occurrences;
    private int objects;
    private boolean array;
    private boolean otherTypes;
    private @Nullable Sensitive sensitiveValues;
    private int longNumbers;
    private int cardNumbers;
    private boolean keyedByData;
    private int withheld;

    /** The root's children are the top-level fields. No key that looks like a stored value is among the result's. */
    static SampledField of(List<BsonDocument> documents) {
        SampledField root = new SampledField();
        Set<String> texts = new HashSet<>();
        documents.forEach(document -> root.add(document, texts));
        root.withholdDataKeys(null, new DataKeys(texts));
        return root;
    }

    static @Nullable FieldType typeOf(BsonValue value) {
        return switch (value.getBsonType()) {
            case STRING -> FieldType.STRING;
            case BOOLEAN -> FieldType.BOOL;
            case INT32 -> FieldType.INT;
            case INT64 -> FieldType.LONG;
            case DOUBLE -> FieldType.DOUBLE;
            case DECIMAL128 -> FieldType.DECIMAL;
            case DATE_TIME -> FieldType.DATE;
            case TIMESTAMP -> FieldType.TIMESTAMP;
            case OBJECT_ID -> FieldType.OBJECT_ID;
            case DOCUMENT -> FieldType.OBJECT;
            case BINARY ->
                value.asBinary().getType() == BsonBinarySubType.UUID_STANDARD.getValue()
                        ? FieldType.UUID
                        : FieldType.BINARY;
            default -> null;
        };
    }

    private void add(BsonValue value, Set<String> texts) {
        if (value instanceof BsonArray elements) {
            array = true;
            elements.forEach(element -> add(element, texts));
            return;
        }
        FieldType type = typeOf(value);
        if (type != null) {
            types.add(type);
        } else {
            otherTypes |= !value.isNull();
        }
        if (value instanceof BsonDocument document) {
            addMembers(document, texts);
        } else if (value.isString()) {
            String text = value.asString().getValue();
            if (text.length() <= DataKeys.MAX_NAME) {
                texts.add(text);
            }
            judge(text);
        } else if (value.isInt64()) {
            judge(Long.toString(value.asInt64().getValue()));
        }
    }

    private void addMembers(BsonDocument document, Set<String> texts) {
        objects += document.isEmpty() ? 0 : 1;
        document.forEach((key, member) -> {
            if (children.size() < MAX_CHILDREN || children.containsKey(key)) {
                SampledField child = children.computeIfAbsent(key, _ -> new SampledField());
                child.occurrences++;
                child.add(member, texts);
            }
        });
    }

    private void judge(String text) {
        if (sensitiveValues != null) {
            return;
        }
        Sensitive kind = Sensitive.byValue(text);
        // One long number in ten passes a card's check by chance, so bare numbers are judged together.
        if (text.length() >= 13 && text.chars().allMatch(Character::isDigit) && kind != Sensitive.CREDENTIAL) {
            longNumbers++;
            cardNumbers += kind == Sensitive.CARD ? 1 : 0;
        } else {
            sensitiveValues = kind;
        }
    }

    private void withholdDataKeys(@Nullable String name, DataKeys keys) {
        int before = children.size();
        keyedByData = name != null && keys.isMap(name, this);
        children.keySet().removeAll(keyedByData ? Set.copyOf(children.keySet()) : keys.doubtful(this, name != null));
        withheld = before - children.size();
        children.forEach((key, child) -> child.withholdDataKeys(key, keys));
    }

    Map<String, SampledField> children() {
        return children;
    }

    /** Visits every field beneath this one, parents first, with its path. */
    void forEach(String prefix, BiConsumer<String, SampledField> visitor) {
        children.forEach((name, child) -> {
            visitor.accept(prefix + name, child);
            child.forEach(prefix + name + ".", visitor);
        });
    }

    Map<String, SampledField> byPath() {
        Map<String, SampledField> fields = new LinkedHashMap<>();
        forEach("", fields::put);
        return fields;
    }

    /** How many of the parent's objects have this key. */
    int occurrences() {
        return occurrences;
    }

    /** How many of the values are objects with a key. */
    int objects() {
        return objects;
    }

    Set<FieldType> types() {
        return types;
    }

    boolean holdsArrays() {
        return array;
    }

    boolean holdsValues() {
        return otherTypes || types.stream().anyMatch(type -> type != FieldType.OBJECT);
    }

    boolean isKeyedByData() {
        return keyedByData;
    }

    /** How many keys are missing from {@link #children}, since they could be stored values. */
    int withheld() {
        return withheld;
    }

    @Nullable
    Sensitive sensitiveValues() {
        return sensitiveValues == null && 2 * cardNumbers > longNumbers ? Sensitive.CARD : sensitiveValues;
    }

    /** The one type of the values, if they have one. */
    @Nullable
    FieldType type() {
        if (otherTypes || types.isEmpty()) {
            return null;
        }
        if (types.size() == 1) {
            return types.iterator().next();
        }
        return NUMBERS.containsAll(types) ? FieldType.NUMBER : null;
    }
}

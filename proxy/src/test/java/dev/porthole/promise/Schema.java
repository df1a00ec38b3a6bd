package dev.porthole.promise;

import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonValue;

/** The fields that every generated collection stores, and its documents before anything is hidden. */
final class Schema {
    /** {@code k} is unique. The scopes use {@code region}, {@code tenant}, {@code deleted} and {@code level}. */
    static final List<Field> FIELDS = List.of(
            Field.computed("_id", Kind.INT),
            Field.computed("k", Kind.INT),
            Field.computed("n", Kind.INT),
            Field.computed("x", Kind.NUMBER),
            Field.computed("price", Kind.DECIMAL),
            Field.computed("word", Kind.TEXT),
            Field.computed("digits", Kind.DIGITS),
            Field.computed("at", Kind.DATE),
            Field.computed("born", Kind.DATE),
            Field.computed("card", Kind.TEXT),
            Field.computed("email", Kind.TEXT),
            Field.computed("ref", Kind.ID),
            Field.computed("uid", Kind.UUID),
            Field.computed("flag", Kind.BOOL),
            Field.computed("spot", Kind.POINT),
            Field.computed("nums", Kind.INTS),
            Field.computed("tags", Kind.TEXTS),
            Field.computed("mixed", Kind.ANY),
            Field.computed("links", Kind.ANY),
            Field.computed("address", Kind.OBJECT),
            Field.computed("address.city", Kind.TEXT),
            Field.computed("address.street", Kind.TEXT),
            Field.computed("address.geo", Kind.OBJECT),
            Field.computed("address.geo.zone", Kind.INT),
            Field.computed("address.geo.code", Kind.TEXT),
            Field.computed("items", Kind.DOCUMENTS),
            Field.computed("items.sku", Kind.TEXT),
            Field.computed("items.qty", Kind.INT),
            Field.computed("items.cost", Kind.INT),
            Field.computed("region", Kind.TEXT),
            Field.computed("level", Kind.INT),
            Field.computed("deleted", Kind.BOOL),
            Field.computed("tenant", Kind.TEXT),
            Field.computed("rank", Kind.INT),
            Field.computed("note", Kind.TEXT));

    static final Shape SHAPE = new Shape(FIELDS);
    static final Set<String> NEVER_READABLE = Set.of("tenant", "rank", "note");
    static final Set<String> SCOPING = Set.of("region", "level", "deleted", "tenant", ClaimScopes.FIELD);

    private Schema() {}

    /** @param untidy the chance, in percent, that a parent is not the object or list that it should be */
    static BsonDocument document(Dice dice, int k, int untidy) {
        BsonDocument document = new BsonDocument();
        for (Field field :
                SHAPE.where(field -> field.isTopLevel() && !field.path().equals("_id"))) {
            put(document, field, dice, untidy);
        }
        return document.append(Pastes.FIELD, Notation.value(dice.pick(Pastes.VALUES)))
                .append("k", new BsonInt32(k));
    }

    private static void put(BsonDocument parent, Field field, Dice dice, int untidy) {
        if (!dice.percent(8)) {
            parent.put(field.name(), dice.percent(6) ? BsonNull.VALUE : value(field, dice, untidy));
        }
    }

    private static BsonValue value(Field field, Dice dice, int untidy) {
        if (SHAPE.children(field).isEmpty()) {
            return Notation.value(
                    switch (field.name()) {
                        case "card" ->
                            dice.of("'4111000011112222'", "'5500000011112222'", "'zürich-🐪-01'", "'ab'", "'abcde'");
                        case "email" ->
                            dice.of(
                                    "'sales@ab.test'",
                                    "'Ops <ops@ab.test>, 555'",
                                    "'a@b@east.example'",
                                    "'p@ssword'",
                                    "'banana'",
                                    "'desk@'");
                        case "links" ->
                            "["
                                    + dice.list(
                                            0,
                                            3,
                                            () -> "{$ref: " + dice.of("'users'", "'teams'") + ", $id: " + linkId(dice)
                                                    + "}")
                                    + "]";
                        default -> field.kind().literal(dice);
                    });
        }
        if (dice.percent(untidy)) {
            return switch (dice.below(6)) {
                case 5 ->
                    new BsonArray(List.of(new BsonArray(
                            List.of(new BsonArray(List.of(objects(field, dice, 0))), object(field, dice, 0)))));
                case 0 -> Notation.value(Kind.TEXT.literal(dice));
                case 1 -> object(field, dice, untidy).append("0", object(field, dice, 0));
                case 2 -> new BsonArray(List.of(new BsonInt32(1), object(field, dice, untidy), BsonNull.VALUE));
                case 3 -> new BsonArray(List.of(objects(field, dice, 0), object(field, dice, 0)));
                default -> field.kind() == Kind.OBJECT ? objects(field, dice, 0) : object(field, dice, 0);
            };
        }
        return field.kind() == Kind.OBJECT ? object(field, dice, untidy) : objects(field, dice, untidy);
    }

    static String linkId(Dice dice) {
        return dice.of(Kind.INT, Kind.ID).literal(dice);
    }

    private static BsonDocument object(Field field, Dice dice, int untidy) {
        BsonDocument object = new BsonDocument();
        SHAPE.children(field).forEach(child -> put(object, child, dice, untidy));
        return object;
    }

    private static BsonArray objects(Field field, Dice dice, int untidy) {
        BsonArray objects = new BsonArray();
        for (int i = dice.below(4); i > 0; i--) {
            objects.add(object(field, dice, untidy));
        }
        return objects;
    }
}

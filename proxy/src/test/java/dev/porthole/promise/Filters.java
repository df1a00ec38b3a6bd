package dev.porthole.promise;

import java.util.List;
import java.util.Optional;

/** Generates query filters over one shape. */
record Filters(Draft draft, Shape shape, List<Field> variables) {
    String filter() {
        return filter(2);
    }

    private String filter(int depth) {
        String first = clause(depth);
        String second = draft.dice.percent(20) ? clause(depth) : "";
        return both(first, second);
    }

    private static String both(String first, String second) {
        if (second.isEmpty()) {
            return "{" + first + "}";
        }
        boolean clash = first.substring(0, first.indexOf(':')).equals(second.substring(0, second.indexOf(':')));
        return clash ? "{$and: [{" + first + "}, {" + second + "}]}" : "{" + first + ", " + second + "}";
    }

    private String clause(int depth) {
        Dice dice = draft.dice;
        if (draft.strays(8)) {
            return stray();
        }
        int roll = dice.below(100);
        if (roll < 18 && depth > 0) {
            return dice.of("$or", "$or", "$and", "$nor") + ": [" + dice.list(1, 3, () -> filter(depth - 1)) + "]";
        }
        Expressions expressions = new Expressions(draft, shape, variables);
        if (roll < 22) {
            // Throws on the poison in documents that are out of scope, and on nothing visible.
            return "$expr: " + expressions.fill("{$gte: [<[{$toInt: <digits>}|{$abs: <int>}]>, 1]}", 0);
        }
        if (roll == 22 && dice.percent(40)) {
            return dice.percent(50) ? draft.random("$sampleRate: 0.5") : "$comment: 'why'";
        }
        if (roll == 23 || roll == 24) {
            // MongoDB serves such a pair from a sparse index, though the range holds for a missing field.
            Optional<Field> ranged =
                    draft.field(shape, field -> field.matchable() && shape.isScalar(field) && field.kind() == Kind.INT);
            if (ranged.isPresent()) {
                return "$or: [{$expr: {$lt: [" + ranged.get().reference() + ", 2]}}, {" + on(ranged.get()) + "}]";
            }
        }
        Optional<Field> field = roll < 35 ? Optional.empty() : draft.field(shape, Field::matchable);
        return field.map(this::on).orElseGet(() -> "$expr: " + expressions.of(Kind.BOOL));
    }

    private String on(Field field) {
        Dice dice = draft.dice;
        if (field.path().equals("links") && dice.percent(80)) {
            return onLinks();
        }
        if (field.stored() && dice.percent(40)) {
            Optional<String> loose = asModelsWriteIt(field);
            if (loose.isPresent()) {
                return loose.get();
            }
        }
        if (field.isTopLevel() && dice.percent(4)) {
            String rule = dice.of("{bsonType: ['int', 'string']}", "{minimum: 2}", "{maxLength: 2}", "{minItems: 2}");
            return "$jsonSchema: {" + dice.maybe(50, "required: [" + field.key() + "], ") + "properties: {"
                    + field.key() + ": " + rule + "}}";
        }
        Optional<Field> array = shape.where(it -> it.kind() == Kind.DOCUMENTS && field.isUnder(it.path())).stream()
                .findFirst();
        if (array.isPresent() && dice.percent(45)) {
            String rest = field.path().substring(array.get().path().length() + 1);
            if (dice.percent(50)) {
                return array.get().key() + ": {$elemMatch: {'" + rest + "': " + condition(field.kind()) + "}}";
            }
            return position(array.get(), "." + rest) + ": " + condition(field.kind());
        }
        if (field.kind().isArray() && dice.percent(15)) {
            String position = position(field, "");
            String condition = condition(field.kind().element());
            return dice.percent(20)
                    ? field.key() + ": {$elemMatch: {'0': " + condition + "}}"
                    : position + ": " + condition;
        }
        if (shape.isBag(field) && !field.kind().isScalar()) {
            return field.key() + ": " + dice.of("{$size: 1}", "{$ne: []}", "{$exists: true}");
        }
        String condition = condition(field.kind());
        if (field.kind() == Kind.ANY && !field.stored() && condition.contains("'")) {
            // The guard may know the type of what was computed, and refuse text that spells no such value.
            draft.doubt();
        }
        if (field.kind() == Kind.ANY
                && !field.stored()
                && condition.matches(".*\\$[gl]te?: (\\d|\\{\\$numberLong).*")) {
            // Where it knows that to be a date, it reads a number as one.
            draft.leaveOpen();
        }
        return field.key() + ": " + condition;
    }

    private String onLinks() {
        Dice dice = draft.dice;
        String id = Schema.linkId(dice);
        String plain = id.startsWith("{") ? Query.loose(id.replaceAll(".*('.*').*", "$1"), id) : id;
        String clause = dice.of(
                        "links: {$elemMatch: {$id: X}}",
                        "links: {$elemMatch: {$ref: 'users', $id: X}}",
                        "links: {$not: {$elemMatch: {$or: [{$id: X}, {$ref: 'teams'}]}}}",
                        "links: {$all: [{$elemMatch: {$id: X}}]}",
                        "links: {$ref: 'users', $id: X}",
                        "'links.$id': {$in: [X]}",
                        "'links.$ref': {$ne: 'users'}")
                .replace("X", dice.of(id, plain));
        if (clause.contains("$elemMatch") && !draft.supports(7.0)) {
            // These versions answer it rightly in few places, on the mirror too.
            draft.doubt();
            draft.leaveOpen();
        }
        return clause;
    }

    private String position(Field array, String rest) {
        if (shape.isBag(array)) {
            draft.leaveOpen();
        }
        return "'" + array.path() + "." + draft.dice.below(2) + rest + "'";
    }

    private String condition(Kind kind) {
        Dice dice = draft.dice;
        return dice.percent(20) ? value(kind) : operators(kind);
    }

    private String value(Kind kind) {
        Dice dice = draft.dice;
        return dice.percent(8)
                ? dice.of("null", "null", "null", "null", "{$minKey: 1}", "{$maxKey: 1}")
                : (dice.percent(80) ? kind.element() : kind).literal(dice);
    }

    private String operators(Kind kind) {
        Dice dice = draft.dice;
        return switch (dice.below(12)) {
            case 0, 1, 2 -> "{" + dice.of("$eq", "$ne", "$ne", "$gt", "$gte", "$lt", "$lte") + ": " + value(kind) + "}";
            case 3 -> "{$gte: " + value(kind) + ", " + dice.of("$lte", "$ne") + ": " + value(kind) + "}";
            case 4, 5 -> "{" + dice.of("$in", "$nin") + ": [" + dice.list(0, 4, () -> value(kind)) + "]}";
            case 6 -> "{$exists: " + dice.of("true", "true", "false", "1") + "}";
            case 7 -> "{$type: " + dice.of("'number'", "'string'", "'array'", "['object', 'null']", "2") + "}";
            case 8 -> "{$not: " + operators(kind) + "}";
            default -> particular(kind == Kind.ANY ? dice.of(Kind.INT, Kind.TEXT, Kind.INTS) : kind);
        };
    }

    private String particular(Kind kind) {
        Dice dice = draft.dice;
        return switch (kind) {
            case INT, NUMBER ->
                dice.of(
                        "{$mod: [2, 0]}",
                        "{$bitsAllSet: 1}",
                        "{$bitsAnySet: [0, 2]}",
                        "{$bitsAllClear: [1]}",
                        "{$bitsAnyClear: 3}");
            case TEXT, DIGITS ->
                dice.of(
                        "{$regex: '^a'}",
                        "{$regex: 'B', $options: 'i'}",
                        "{$regex: '^(a|b|n)+$'}",
                        "{$regex: '[*1]'}",
                        "{$in: [{$regularExpression: {pattern: '^H|a', options: ''}}, 'east']}");
            case INTS, TEXTS ->
                dice.of(
                        "{$size: " + dice.below(3) + "}",
                        "{$all: [" + dice.list(1, 2, () -> kind.element().literal(dice)) + "]}",
                        "{$elemMatch: {$gte: " + kind.element().literal(dice) + "}}",
                        "{$all: [{$elemMatch: {$ne: null}}]}");
            case POINT ->
                dice.of(
                        "{$geoWithin: {$box: [[0, 0], [3, 3]]}}",
                        "{$geoWithin: {$center: [[1, 1], 2]}}",
                        "{$geoWithin: {$centerSphere: [[1, 1], 0.5]}}",
                        "{$geoWithin: {$polygon: [[0, 0], [0, 4], [4, 0]]}}",
                        "{$geoIntersects: {$geometry: {type: 'Polygon', coordinates:"
                                + " [[[-1, -1], [3.5, -1], [3.5, 3.5], [-1, -1]]]}}}");
            case DOCUMENTS -> "{$size: " + dice.below(3) + "}";
            default -> "{$ne: null}";
        };
    }

    /** A date, an id or a decimal as plain text or a plain number, with the filter that it stands for. */
    private Optional<String> asModelsWriteIt(Field field) {
        Dice dice = draft.dice;
        if (!List.of(Kind.DATE, Kind.ID, Kind.UUID, Kind.DECIMAL).contains(field.kind())) {
            return Optional.empty();
        }
        String clean = field.kind().literal(dice);
        String plain = clean.substring(clean.indexOf('\''), clean.length() - 1);
        if (field.kind() == Kind.DECIMAL) {
            plain = plain.replace("'", "");
        } else if (field.kind() == Kind.DATE && dice.percent(60)) {
            plain = plain.replace("T00:00:00Z", "");
        }
        String test = dice.of("X", "{$ne: X}", "{$in: [X]}", "{$nin: [X, null]}", "{$not: {$eq: X}}");
        if (field.kind() != Kind.UUID && dice.percent(50)) {
            test = dice.of("{$gt: X}", "{$gte: X}", "{$lt: X}", "{$lte: X}", "{$not: {$gt: X}}");
        }
        // These fields hold no visible text and no double, so the plain reading adds no row to the clean one.
        return Optional.of(field.key() + ": " + test.replace("X", Query.loose(plain, clean)));
    }

    private String stray() {
        Dice dice = draft.dice;
        if (dice.percent(25)) {
            return draft.forbidden("$where: 'true'", "$text: {$search: 'a'}", "'k': {$code: 'x'}", "'__proto__': 1");
        }
        return dice.of(
                "address: {city: 'ab'}",
                "address: {$gt: {city: 'ab'}}",
                "address: {$type: 'string'}",
                "address: {$exists: true}",
                "address: null",
                "items: {$size: 2}",
                "items: {$elemMatch: {$type: 'string'}}",
                "items: {$elemMatch: {cost: {$gt: 2}}}",
                "items: {$elemMatch: {}}",
                "'items.1': {$exists: true}",
                "'address.0.city': {$ne: null}",
                "$jsonSchema: {required: ['note']}",
                "$jsonSchema: {minProperties: " + (8 + dice.below(10)) + "}",
                "$jsonSchema: {patternProperties: {'^r': {bsonType: 'int'}}}",
                "$jsonSchema: {properties: {address: {maxProperties: 2}}}",
                "$jsonSchema: {dependencies: {k: ['note']}}");
    }
}

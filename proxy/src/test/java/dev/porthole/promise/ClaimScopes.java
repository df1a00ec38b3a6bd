package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Generates scopes that compare a hidden field with a value of any type, however written, in any place. */
final class ClaimScopes {
    static final String FIELD = "clearance";

    /**
     * Three stored values in rising order, and the middle one as a claim.
     *
     * @param own the claim in its own type, where JSON has one that needs no {@code as}
     * @param equalsAsText whether its text, with no type named, is documented to equal it
     */
    private record Type(
            String name, String low, String middle, String high, String text, String own, boolean equalsAsText) {}

    private static final String ID = "6a9d0100000000000000000";
    private static final String UUID = "0f8fad5b-d9cb-469f-a165-70867728951";
    private static final List<Type> TYPES = List.of(
            new Type("string", "'ann'", "'b.b'", "'zed'", "'b.b'", "", true),
            new Type("int", "1", "2", "10", "'2'", "2", false),
            new Type("long", "{$numberLong: '1'}", "{$numberLong: '7'}", "9.5", "'7'", "7", false),
            new Type("decimal", "1", "{$numberDecimal: '3.0'}", "{$numberDecimal: '3.1'}", "'3'", "3", false),
            new Type("bool", "false", "true", "", "'true'", "", false),
            new Type("date", date("01"), date("02"), date("03"), "'2026-02-01'", "", false),
            new Type("objectId", oid(1), oid(2), oid(3), "'" + ID + "2'", oid(2), true),
            new Type("uuid", uuid(1), uuid(2), uuid(3), "'" + UUID + "2'", uuid(2), true));

    /** Each is of a type that no claim has. */
    private static final List<String> FOREIGN = List.of("{$timestamp: {t: 1, i: 1}}", "{of: 'HIDDEN-kind'}");

    /**
     * What a place admits of the low, middle and high value; how the field holds a value V; and the filter, in which F
     * is the field, C the value, and L a list of it.
     */
    private static final List<String[]> PLACES =
            """
            -M- | V        | {F: C}
            -M- | V        | {F: {$in: L}}
            -M- | V        | {F: {$in: [C]}}
            -M- | [V]      | {F: {$all: L}}
            -M- | V        | {F: {$not: {$ne: C}}}
            -M- | V        | {$nor: [{F: {$nin: L}}]}
            L-H | V        | {F: {$ne: C}}
            L-H | [V]      | {F: {$nin: L}}
            L-H | V        | {F: {$not: {$in: L}}}
            L-H | V        | {$nor: [{F: C}]}
            LM- | V        | {F: {$lte: C}}
            --H | V        | {$or: [{F: {$gt: C}}]}
            LM- | V        | {F: {$not: {$gt: C}}}
            -MH | [V]      | {$nor: [{F: {$lt: C}}]}
            L-H | V        | {F: {$not: {$gte: C, $lte: C}}}
            -M- | [V]      | {F: {$elemMatch: {$eq: C}}}
            L-H | [V]      | {F: {$elemMatch: {$ne: C}}}
            LM- | [V]      | {F: {$elemMatch: {$not: {$gt: C}}}}
            -M- | [V]      | {F: {$not: {$elemMatch: {$nin: L}}}}
            L-- | [V]      | {F: {$not: {$elemMatch: {$gte: C}}}}
            -M- | [{v: V}] | {F: {$elemMatch: {v: C}}}
            LM- | [{v: V}] | {F: {$not: {$elemMatch: {v: {$gt: C}}}}}
            -M- | V        | {$expr: {$eq: [C, '$F']}}
            L-H | V        | {$expr: {$ne: ['$F', C]}}
            LM- | V        | {$expr: {$lte: ['$F', C]}}
            --H | V        | {$expr: {$lt: [C, '$F']}}
            -MH | V        | {$expr: {$not: {$lt: ['$F', C]}}}
            LM- | V        | {$nor: [{$expr: {$gt: ['$F', C]}}]}
            LM- | V        | {$expr: {$lte: [{$ifNull: ['$F', null]}, C]}}
            -M- | V        | {$expr: {$in: ['$F', L]}}
            L-H | V        | {$expr: {$not: [{$in: ['$F', L]}]}}
            -M- | V        | {$expr: {$or: [{$in: [C, ['B.B', 'other']]}, {$eq: ['$F', C]}]}}
            L-H | [V]      | {F: {$elemMatch: {$ne: C, $nin: L, $exists: true}}}
            -M- | [V]      | {$expr: {$in: [C, '$F']}}
            -M- | [V]      | {$expr: {$setIsSubset: ['$F', L]}}
            L-H | [V]      | {$expr: {$not: [{$setIsSubset: [L, '$F']}]}}
            -M- | [V]      | {$expr: {$setEquals: ['$F', L]}}
            -M- | [V]      | {$expr: {$gt: [{$size: {$setIntersection: ['$F', L]}}, 0]}}
            L-H | [V]      | {$expr: {$eq: [{$setIntersection: [L, '$F']}, []]}}
            LM- | V        | {$expr: {$cond: [{$gt: ['$F', C]}, false, true]}}
            -MH | V        | {$expr: {$switch: {branches: [{case: true, then: {$gte: ['$F', C]}}], default: false}}}
            LM- | [V]      | {$expr: {$allElementsTrue: {$map: {input: '$F', in: {$lte: ['$$this', C]}}}}}
            """.lines().map(line -> line.split(" +\\| ", 3)).toList();

    /** The members of the caller's claims that these scopes use. */
    static final String CLAIMS = TYPES.stream()
            .map(type -> "%s: {text: %s, texts: [%2$s], own: %s, owns: [%3$s]}"
                    .formatted(type.name, type.text, type.own.isEmpty() ? type.text : type.own))
            .collect(joining(", "));

    private ClaimScopes() {}

    static RowScope generate(Dice dice) {
        RowScope scope = null;
        while (scope == null) {
            scope = generate(dice, dice.pick(TYPES), dice.pick(PLACES));
        }
        return scope;
    }

    private static @Nullable RowScope generate(Dice dice, Type type, String[] place) {
        // The set operators take a literal in its own type only.
        boolean isLiteral = !place[2].matches(".*(\\$set|'other').*") && dice.percent(20);
        boolean isDeclared = isLiteral || dice.percent(30);
        boolean hasAs = !isDeclared && dice.percent(30);
        boolean isOwn = !isLiteral && !type.own.isEmpty() && dice.percent(40);
        boolean knowsType = hasAs || (isDeclared && !place[2].contains("$$this"));
        boolean grantsByEquality = place[0].equals("-M-");
        if ((isLiteral && !knowsType) || (grantsByEquality && !knowsType && !isOwn && !type.equalsAsText)) {
            return null;
        }
        String claim = "{$claim: '" + type.name + "." + (isOwn ? "own" : "text") + "%s'"
                + (hasAs ? ", as: '" + type.name + "'" : "") + "}";
        String filter = place[2].replaceAll("\\bF\\b", FIELD)
                .replaceAll("\\bC\\b", Matcher.quoteReplacement(isLiteral ? type.text : claim.formatted("")))
                .replaceAll(
                        "\\bL\\b", Matcher.quoteReplacement(isLiteral ? "[" + type.text + "]" : claim.formatted("s")));
        List<String> inside = new ArrayList<>();
        List<String> outside = new ArrayList<>(FOREIGN);
        List<String> values = List.of(type.low, type.middle, type.high);
        for (int i = 0; i < values.size(); i++) {
            if (!values.get(i).isEmpty()) {
                (place[0].charAt(i) == '-' ? outside : inside).add(values.get(i));
            }
        }
        if (type.name.equals("string")) {
            outside.add("7");
            outside.add(grantsByEquality && !isLiteral ? "'B.B'" : "true");
        } else if (knowsType || isOwn) {
            outside.addAll(List.of("'HIDDEN-kind'", "''"));
        }
        String path = FIELD + (place[1].contains("v:") ? ".v" : "");
        return inside.isEmpty()
                ? null
                : new RowScope(
                        filter,
                        FIELD,
                        held(place[1], inside),
                        held(place[1], outside),
                        isDeclared ? Map.of(path, "'" + type.name + "'") : Map.of());
    }

    private static List<String> held(String form, List<String> values) {
        return values.stream().map(value -> form.replace("V", value)).toList();
    }

    private static String date(String month) {
        return "{$date: '2026-" + month + "-01T00:00:00Z'}";
    }

    private static String oid(int last) {
        return "{$oid: '" + ID + last + "'}";
    }

    private static String uuid(int last) {
        return "{$uuid: '" + UUID + last + "'}";
    }
}

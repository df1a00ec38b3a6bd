package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.COUNT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.ofAcme;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A small call cannot make MongoDB build or compute much, and ordinary generated values are left alone. */
class GrowthTest extends SceneTestBase {
    private static final String DAYS = "{$range: [0, {$dateDiff: {startDate: '$from', endDate: '$to', unit: 'day'}}]}";
    private static final String DAY = "{$dateAdd: {startDate: '$from', unit: 'day', amount: '$$this'}}";
    private static final String EMAIL = "'^[\\\\w.+-]+@[\\\\w-]+(\\\\.[\\\\w-]+)+$'";
    private static final String DENSE = "{$densify: {field: 'n', range: {step: 1, bounds: 'full'}}}";

    @BeforeEach
    void expose() {
        scene.expose(
                "orders",
                ofAcme("_id", "n", "text", "tags", "lists", "items", "from", "to", "address"),
                """
                {_id: 1, tenant: 'acme', n: 3, text: 'a <b> & c', tags: ['x', 'y'], lists: [[1, 2], [3]], address: {city: 'Oslo'},
                 items: [{sku: 'a', qty: 2, parts: [{codes: [1, 2]}]}, {sku: 'a', qty: 5, parts: []}],
                 from: {$date: '2024-01-01T00:00:00Z'}, to: {$date: '2025-01-01T00:00:00Z'}}""",
                "{_id: 2, tenant: 'other', n: 2000000000}");
    }

    private static String set(String expression) {
        return "{$set: {a: " + expression + "}}";
    }

    private static String reduce(String input, String initial, String body) {
        return "{$reduce: {input: " + input + ", initialValue: " + initial + ", in: " + body + "}}";
    }

    private static String map(String input, String body) {
        return "{$map: {input: " + input + ", in: " + body + "}}";
    }

    private static String range(Object end) {
        return "{$range: [0, " + end + "]}";
    }

    /** Puts the expression in place of {@code X}, so many times. */
    private static String nested(String template, int times, String innermost) {
        return times == 0 ? innermost : template.replace("X", nested(template, times - 1, innermost));
    }

    private static String doubled(int times) {
        return reduce(range(times), "'a'", "{$concat: ['$$value', '$$value']}");
    }

    private static String branches(String stages) {
        return IntStream.range(0, 20)
                .mapToObj(i -> "f" + i + ": [" + stages + "]")
                .collect(joining(", ", "{$facet: {", "}}"));
    }

    private static String filter(String input, String condition) {
        return "{$filter: {input: " + input + ", as: 'v', cond: " + condition + "}}";
    }

    private static String replace(String input, String find, String replacement) {
        return "{$replaceAll: {input: " + input + ", find: " + find + ", replacement: " + replacement + "}}";
    }

    static Stream<String> excessive() {
        String twice = "{$concatArrays: ['$$value', '$$value']}";
        String unwound = set(range(1000)) + ", {$unwind: '$a'}, ";
        String square = "{$set: {b: " + map("'$a'", "{$in: [-1, '$a']}") + "}}";
        String dear = "{$in: ['$n', " + range(400_000) + "]}";
        String objects = set(map(range(100_000), "{n: '$$this'}"));
        String wideRows = "{$project: {s: " + doubled(16) + ", a: " + range(1200) + "}}, {$unwind: '$a'}, ";
        String distinct = "{$concat: ['$s', {$toString: '$a'}]}";
        String backtracks = "{$regexMatch: {input: {$toLower: X}, regex: '(1+)+x'}}";
        return Stream.of(
                set(reduce(range(40), "{a: 1}", "{a: '$$value', b: '$$value'}")),
                set(reduce("'$items'", "0", "{a: '$$value', b: '$$value'}")),
                set(range(100_000)) + ", {$set: {'a.x': " + dear + "}}",
                set(range(100_000)) + ", {$project: {a: {x: " + dear + "}}}",
                set("{b: " + map(range(300), range(300)) + "}") + ", {$set: {'a.b.x': " + dear + "}}",
                "{$project: {s: " + doubled(20) + ", a: [{$getField: {field: 'k', input: {$arrayToObject: [[['k', "
                        + nested(map(range(2), "X"), 14, "{}") + "]]]}}}]}}, {$set: {'a.x': '$s'}}",
                objects + ", {$redact: {$cond: [" + dear + ", '$$DESCEND', '$$PRUNE']}}",
                set("{tags: " + range(100_000) + "}") + ", {$redact: {$cond: [" + map("'$tags'", "{$in: [-1, '$tags']}")
                        + ", '$$DESCEND', '$$PRUNE']}}",
                wideRows + branches("{$group: {_id: " + distinct + "}}, {$count: 'n'}"),
                wideRows + branches("{$group: {_id: '$a', s: {$max: " + distinct + "}}}, {$count: 'n'}"),
                unwound
                        + "{$group: {_id: {$mod: ['$a', 1]}, a: {$push: '$a'}}}, {$group: {_id: null, a: {$push: {l: '$a'}}}}, "
                        + "{$set: {b: " + map("'$a.l'", map("'$$this'", map("'$a.l'", "1"))) + "}}",
                wideRows + branches("{$sort: {a: -1}}, {$skip: 1}, {$count: 'n'}"),
                wideRows + branches("{$bucketAuto: {groupBy: " + distinct + ", buckets: 2}}, {$count: 'n'}"),
                wideRows + branches("{$setWindowFields: {output: {m: {$max: '$s'}}}}, {$count: 'n'}"),
                ("{$lookup: {from: 'orders', as: 'b', pipeline: [{$project: {s: " + doubled(15) + ", a: " + range(1200)
                                        + "}}, {$unwind: '$a'}]}}, {$set: {b: 1}}, ")
                                .repeat(20)
                        + "{$limit: 1}",
                unwound + "{$group: {_id: '$n', a: {$push: '$a'}}}, {$limit: 1}, {$unwind: '$a'}, " + unwound.repeat(2)
                        + "{$count: 'n'}",
                unwound + "{$set: {b: " + dear + "}}",
                set(map(range(100), backtracks.replace("X", "{$ifNull: ['$n', 1111111111111111111]}"))),
                set(reduce("'$items'", "'$tags'", "['$$value', '$$value']")),
                IntStream.range(0, 20)
                        .mapToObj(i -> "a" + i + ": " + range(3_000_000 + i))
                        .collect(joining(", ", "{$project: {", "}}")),
                (set("{$size: " + range(1_000_000) + "}") + ", ").repeat(20) + "{$limit: 1}",
                set("{$indexOfBytes: [" + doubled(22) + ", {$concat: [" + doubled(21) + ", 'b']}]}"),
                set("{$split: [" + doubled(18) + ", {$concat: [" + doubled(17) + ", 'b']}]}"),
                set("{$trim: {input: " + doubled(18) + ", chars: " + doubled(18) + "}}"),
                set("{$regexFindAll: {input: " + doubled(16) + ", regex: '(?=(.*))'}}"),
                set(doubled(20)) + ", {$match: {a: {$regex: 'a*b'}}}",
                set("{$regexMatch: {input: " + doubled(13) + ", regex: 'a*a*[bc]'}}"),
                set(map(range(100), "{$regexMatch: {input: '" + "a".repeat(24) + "b', regex: '(a+)+$'}}")),
                set("{$sortArray: {input: " + range(900_000) + ", sortBy: -1}}"),
                set(reduce(range(40), "[1]", twice)),
                set(reduce(range(60), "1", "['$$value', '$$value']")),
                set(
                        reduce(
                                "'$tags'",
                                "{a: 'x', b: '', c: '', d: '', e: ''}",
                                "{a: '$$value.b', b: '$$value.c', c: '$$value.d', d: '$$value.e', e: {$concat: ['$$value.a', '$$value.a']}}")),
                set(reduce(range(100_000), "[]", "{$concatArrays: ['$$value', ['$$this']]}")),
                set(nested("{$let: {vars: {v: X}, in: {$concatArrays: ['$$v', '$$v', '$$v', '$$v']}}}", 15, "[1]")),
                set(nested(map(range(1000), "X"), 3, "1")),
                set(nested(map("'$tags'", "X"), 6, "1")),
                set(nested(reduce(range(1000), "0", "X"), 3, "1")),
                set(nested("{$replaceAll: {input: X, find: 'a', replacement: 'aaaaaaaaaaaaaaaa'}}", 8, "'a'")),
                set(nested("{$replaceAll: {input: X, find: '', replacement: 'aaaaaaaaaaaaaaaa'}}", 8, "''")),
                set("{$zip: {inputs: " + map(range(3000), range(3000)) + "}}"),
                set("'$tags'") + (", " + set("{$concatArrays: ['$a', '$a']}")).repeat(30),
                set("1") + (", " + set("{x: '$a', y: '$a'}")).repeat(30),
                set(range(1000)) + ", {$set: {'a.b': '$a'}}".repeat(3),
                unwound.repeat(3) + "{$count: 'n'}",
                unwound.repeat(2) + "{$group: {_id: null, a: {$push: '$a'}}}, " + square,
                unwound.repeat(2) + "{$facet: {a: []}}, " + square,
                "{$lookup: {from: 'orders', as: 'a', pipeline: [" + unwound.repeat(2) + "{$project: {a: 1}}]}}, "
                        + square,
                "{$lookup: {from: 'orders', as: 'a', let: {v: " + range(100_000) + "}, pipeline: ["
                        + set(map("'$$v'", "'$$v'")) + "]}}",
                "{$group: {_id: null, a: {$max: " + range(100_000_000) + "}}}",
                "{$match: {$or: [{n: 1}, {$expr: " + range(100_000_000) + "}]}}");
    }

    @ParameterizedTest
    @MethodSource
    void excessive(String stages) {
        Reply reply = scene.call(AGGREGATE, "orders", "pipeline: [" + stages + "]");

        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).contains("the query could");
    }

    static Stream<String> tooDeep() {
        String deep = nested("[X]", 90, "'$a'");
        Stream<String> folds = Stream.of(
                        "['$$value']",
                        "{a: '$$value'}",
                        "{$setField: {input: {}, field: 'a', value: '$$value'}}",
                        "{$arrayToObject: [[['a', '$$value']]]}",
                        "{$objectToArray: {a: '$$value'}}",
                        "{$zip: {inputs: [['$$value']]}}",
                        "{a: '$$value.b', b: '$$value.c', c: '$$value.d', d: ['$$value.a']}",
                        map("[1]", "'$$value'"))
                .map(body -> set("{$type: " + reduce(range(1000), "0", body) + "}"));
        return Stream.concat(
                folds,
                Stream.of(
                        set("{$type: " + reduce(range(100_000), "0", "['$$value']") + "}"),
                        set(reduce("'$tags'", "0", reduce("'$tags'", "'$$value'", "['$$value']"))),
                        set("1") + (", {$replaceWith: {a: " + deep + "}}").repeat(90) + ", {$group: {_id: '$a'}}",
                        set("1") + ", {$group: {_id: null, a: {$push: {a: '$a'}}}}".repeat(95),
                        set("1") + ", {$facet: {a: []}}".repeat(95),
                        set("1")
                                + (", {$project: {'b" + ".b".repeat(40) + "': '$a'}}, {$project: {a: '$b'}}").repeat(5),
                        set(nested("[X]", 20, "1")) + ", {$set: {'a.b': '$a'}}".repeat(10),
                        set("1")
                                + (", {$set: {'lists.b': " + deep
                                                + "}}, {$set: {a: {$first: {$first: '$lists'}}, lists: '$tags'}}")
                                        .repeat(3),
                        set("1")
                                + (", {$lookup: {from: 'orders', as: 'a', let: {v: '$a'}, pipeline: [{$project: {v: "
                                                + nested("[X]", 60, "'$$v'") + "}}]}}")
                                        .repeat(3)));
    }

    @ParameterizedTest
    @MethodSource
    void tooDeep(String stages) {
        Reply reply = aggregate(stages);

        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).contains("the query could");
    }

    static Stream<String> runawayPatterns() {
        String texts = set(map(range(20_000), "'" + "a".repeat(20) + "!'"));
        String onShortText = set(map(range(20_000), "{$regexMatch: {input: {$cond: ['$$this', 'a', 'b']}, regex: X}}"));
        String onStoredText = "{$regexMatch: {input: {$toString: '$_id'}, regex: '^(?:.*){7}(?!)'}}";
        return Stream.of(
                texts
                        + ", {$match: {$jsonSchema: {properties: {a: {items: {not: {type: 'string', pattern: '^(a+)+$'}}}}}}}",
                texts + ", {$match: {$nor: [{$jsonSchema: {additionalProperties: {items: {pattern: '^(a+)+$'}}}}]}}",
                texts + ", {$match: {$jsonSchema: {properties: {a: {items: {patternProperties: {'^(a+)+$': {}}}}}}}}",
                onShortText.replace("X", "'(?:|){20}(?!)'"),
                onShortText.replace("X", "'" + "(|)".repeat(20) + "(?!)'"),
                onShortText.replace("X", "'((|){4}){5}(?!)'"),
                onShortText.replace("X", "'(?x)(|) {20}(?!)'"),
                onShortText.replace("X", "{$concat: ['(?:|){20}', '(?!)']}"),
                onShortText.replace("X", "'(|){1}{20}(?!)'"),
                onShortText.replace("X", "'(|) {20}(?!)', options: {$toLower: 'X'}"),
                set(map(
                        "[" + "'a', ".repeat(99) + "'(?:|){20}(?!)']",
                        "{$regexMatch: {input: '$text', regex: '$$this'}}")),
                set(map(range(5000), onStoredText)),
                set("[" + (onStoredText + ", ").repeat(100) + "1]"),
                set(range(5000)) + ", {$set: {'a.b': " + onStoredText + "}}",
                set(map(range(5000), "{$toString: '$_id'}")) + ", {$match: {a: {$regex: '^(?:.*){7}(?!)'}}}");
    }

    @ParameterizedTest
    @MethodSource
    void runawayPatterns(String stages) {
        Reply reply = aggregate(stages);

        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).contains("could compute for too long");
    }

    private static String matches(String regex) {
        return "{$regexMatch: {input: '$text', regex: " + regex + "}}";
    }

    static Stream<String> patternsThatTheQueryMakes() {
        String runaway = "'(|){21}(?!)'";
        String replaced = replace("'$text'", "'a <b> & c, or longer'", runaway);
        return Stream.of(
                replaced,
                "{$let: {vars: {p: " + replaced + "}, in: {$toLower: '$$p'}}}",
                "{$first: {$split: [" + replaced + ", ' ']}}",
                "{$replaceOne: {input: '$text', find: 'a', replacement: ''}}",
                "{$ifNull: ['$address.city', " + runaway + "]}",
                "{$substrCP: ['[(|){21}(?!)]', 1, 11]}",
                "{$concat: ['(|){', {$toString: {$ifNull: ['$n', '1']}}, '}(?!)']}",
                "{$toLower: '^(\\\\W+\\\\w+)+$'}",
                "{$getField: {field: 'k', input: {$first: {$objectToArray: {" + runaway + ": '$text'}}}}}",
                reduce("'$tags'", "'$text'", replace("'$$value'", "'a <b> & c, or longer'", runaway)),
                "{$literal: '(?#)(|){21}(?!)'}",
                "{$regularExpression: {pattern: '(|){21}(?!)', options: ''}}");
    }

    @ParameterizedTest
    @MethodSource
    void patternsThatTheQueryMakes(String regex) {
        runawayPatterns(set(filter(range(40), matches(regex))));
        runawayPatterns("{$set: {p: " + regex + "}}, " + set(filter(range(40), matches("'$p'"))));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'(?#)(|){21}(?!)'",
                "'(|) {21}(?!)', options: 'x'",
                "{$concat: ['$text', '|(|){21}(?!)']}",
                "'(.+)+x'",
                "'^a|(.+)+x'",
                "'^(.+)+x', options: 'm'",
                "'(?m)^(.+)+x'"
            })
    void aRunawayPatternIsChargedForEachPosition(String regex) {
        runawayPatterns(set(filter(range(2), matches(regex))));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "^(-[a-z-]+)*$",
                "^(-?[a-z]+)*$",
                "^(-[+-9]+)*$",
                "^(-[^a]+)*$",
                "^(-.+)*$",
                "^(\\\\x41+A)*$",
                "(?i)^(A[a-z]+)*$",
                "^(a|ab|b)+$",
                "^(-[a-z]+[a-z]+)*$",
                "^(-[[:punct:]]+)*$",
                "^(-(|)[a-z])*$"
            })
    void aGroupThatCanMatchInTwoWaysIsARunaway(String pattern) {
        runawayPatterns(set(filter(range(40), matches("'" + pattern + "'"))));
    }

    @Test
    void aPatternThatRedactFindsInAListIsNotStored() {
        String hidden = "[{$arrayToObject: [[['p', '(|){21}(?!)']]]}]";

        runawayPatterns("{$project: {_id: 0, text: 1, a: " + hidden + "}}, {$redact: {$cond: ["
                + filter(range(40), matches("'$p'")) + ", '$$DESCEND', '$$PRUNE']}}");
    }

    @Test
    void aFilterIsChargedForEachTextThatItCanReach() {
        runawayPatterns(set("[" + doubled(13) + "]") + ", {$match: {'a.0': {$regex: 'a*a*[bc]'}}}");
        runawayPatterns(
                set(map(range(40), "{t: '$text'}")) + ", {$match: {a: {$elemMatch: {t: {$regex: '^(.+)+x'}}}}}");
    }

    static Stream<String> ordinaryPatterns() {
        String words =
                "{$project: {w: {$split: [{$concat: ['$text', ' ', '$address.city']}, ' ']}}}, {$unwind: '$w'}, ";
        String calendar = set(map(range(365), DAY))
                + ", {$unwind: '$a'}, {$project: {w: {$dateToString: {date: '$a', format: '%Y-%m-%d'}}}}, ";
        String gathered =
                "{$facet: {bag: [{$project: {address: 1}}, {$unionWith: {coll: 'orders', pipeline: [{$match: {_id: 0}}]}}]}}, ";
        String keywords =
                IntStream.range(0, 40).mapToObj(i -> "<word" + i + ">").collect(joining(", ", "[", "]"));
        String strings = keywords.replaceAll("[<>]", "'");
        return Stream.of(
                words + "{$match: {w: {$regex: '^[a-z]+(-[a-z]+)*$'}}}, {$count: 'n'}",
                words + "{$match: {w: {$regex: " + EMAIL + "}}}",
                words + "{$match: {w: {$regex: '^(\\\\w+\\\\s?)+$'}}}",
                calendar + "{$match: {w: {$regex: '^\\\\d+(-\\\\d+)+$'}}}, {$count: 'n'}",
                gathered + "{$match: {bag: {$elemMatch: {'address.city': {$regex: '^(a|b|n)+$'}}}}}",
                gathered + "{$match: {bag: {$elemMatch: {'address.city': {$regex: '^(a|ab|n)+$'}}}}}",
                set(filter(range(1000), matches("'(\\\\w+ )+refund'"))),
                set(filter(range(1000), matches("{$toLower: '$address.city'}"))),
                set(filter(keywords.replace("<", "{re: '").replace(">", "'}"), matches("'$$v.re'"))),
                set("{$size: "
                        + filter(
                                keywords.replace("<", "{$regularExpression: {options: 'i', pattern: '")
                                        .replace(">", "'}}"),
                                matches("'$$v'"))
                        + "}"),
                set(filter("{$literal: " + strings + "}", matches("'$$v'"))),
                set(strings) + ", " + set(filter("'$a'", matches("{$toLower: '$$v'}"))),
                set(filter(strings, matches("{$concat: ['^', {$toLower: '$$v'}]}"))),
                set("{$let: {vars: {all: " + strings + "}, in: " + filter("'$$all'", matches("'$$v'")) + "}}"),
                set("[" + matches("{$concat: ['^', '$address.city']}") + ", " + matches(EMAIL) + "]"));
    }

    @ParameterizedTest
    @MethodSource
    void ordinaryPatterns(String stages) {
        ordinary(stages);
    }

    @Test
    void ordinaryPatternsRunOnAYearOfDenseDays() {
        assumeTrue(server().version() >= 5.1);

        ordinary("{$densify: {field: 'from', range: {step: 1, unit: 'day', bounds: "
                + "[{$date: '2024-01-01T00:00:00Z'}, {$date: '2025-01-01T00:00:00Z'}]}}}, "
                + "{$match: {'address.city': {$regex: " + EMAIL + "}, text: {$regex: 'refund.*late'}}}");
    }

    @Test
    void aYearOfDenseDaysFitsARunningTotalForEachPartition() {
        assumeTrue(server().version() >= 5.1);
        String total = "{$concatArrays: ['$$value', [{$add: ['$$this', {$ifNull: [{$last: '$$value'}, 0]}]}]]}";

        ordinary("{$project: {n: 1, text: 1, day: ['$from', '$to']}}, {$unwind: '$day'}, "
                + "{$densify: {field: 'day', partitionByFields: ['text'], range: {step: 1, unit: 'day', bounds: 'full'}}}, "
                + "{$sort: {day: 1}}, {$group: {_id: '$text', s: {$push: {$ifNull: ['$n', 0]}}}}, {$sort: {_id: 1}}, "
                + "{$project: {r: {$last: " + reduce("'$s'", "[]", total) + "}}}");
    }

    private Reply aggregate(String stages) {
        return scene.call(AGGREGATE, "orders", "pipeline: [" + stages + "]");
    }

    @Test
    void theRowsOfUnionsInJoinsAreCounted() {
        String tenfold = "{$lookup: {from: 'orders', as: 'j', pipeline: [" + "{$unionWith: 'orders'}, ".repeat(9)
                + "{$project: {n: 1}}]}}, {$unwind: '$j'}, ";
        String cube = map("'$l'", map("'$l'", "{$concatArrays: ['$l', '$l']}"));

        Reply reply = aggregate(
                tenfold.repeat(3) + "{$group: {_id: null, l: {$push: '$n'}}}, " + set("{$size: " + cube + "}"));

        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).contains("the query could");
        assertThat(scene.aggregate("orders", tenfold.repeat(3) + "{$count: 'n'}"))
                .isEqualTo(expected("{n: 1000}"));
    }

    @Test
    void aFoldThatNestsDeeperFailsOnALongStoredArray() {
        scene.collection("orders")
                .insertOne(BsonDocument.parse("{_id: 3, tenant: 'acme', tags: [" + "1, ".repeat(59) + "1]}"));
        String failure = "A $reduce that can nest its $$value deeper at each step would take more than ";

        assertThat(aggregate(set(reduce("'$tags'", "0", "['$$value']"))).text()).startsWith(failure + "50 steps");
        assertThat(aggregate(set(reduce("{$ifNull: ['$tags', " + range(55) + "]}", "0", "['$$value']")))
                        .text())
                .startsWith(failure + "55 steps");
    }

    static Stream<String> aFoldThatStaysFlatTakesAnyNumberOfSteps() {
        return ordinary()
                .filter(stages -> stages.contains("$reduce") && !stages.matches(".*(before: |in: \\[)'\\$\\$value'.*"));
    }

    @ParameterizedTest
    @MethodSource
    void aFoldThatStaysFlatTakesAnyNumberOfSteps(String stages) {
        assertThat(scene.explain(AGGREGATE, "orders", "pipeline: [" + stages + "]")
                        .toJson())
                .doesNotContain("porthole:steps");
    }

    @Test
    void denseMonthsFailOnAFarDate() {
        assumeTrue(server().version() >= 5.1);
        String months =
                "{$densify: {field: 'd', range: {step: 1, unit: 'month', bounds: [FROM, {$date: '2001-01-01T00:00:00Z'}]}}}";
        String year = months.replace("FROM", "{$date: '2000-01-01T00:00:00Z'}");

        assertThat(aggregate("{$project: {d: {$toDate: 9e14}}}, " + year).text())
                .contains("outside the years 0 to 9999");
        assertThat(aggregate("{$project: {d: '$to'}}, "
                                + months.replace("FROM", "{$date: {$numberLong: '-90000000000000'}}"))
                        .text())
                .contains("Keep its bounds within");
        ordinary("{$project: {d: {$toDate: '9999-12-31'}}}, " + year);
    }

    @Test
    void denseMonthsNeverMeetAHiddenDate() {
        assumeTrue(server().version() >= 5.1);
        scene.collection("orders")
                .insertOne(
                        BsonDocument.parse("{_id: 3, tenant: 'other', to: {$date: {$numberLong: '900000000000000'}}}"));

        ordinary("{$densify: {field: 'to', range: {step: 1, unit: 'year', bounds: 'full'}}}, {$count: 'n'}");
    }

    private static String report(String bounds, int branches) {
        String branch =
                ": [{$group: {_id: {$month: '$day'}, total: {$sum: '$total'}, best: {$max: '$total'}}}, {$sort: {_id: 1}}]";
        return "{$group: {_id: '$day', total: {$sum: '$n'}}}, {$project: {_id: 0, day: '$_id', total: 1}}, "
                + "{$densify: {field: 'day', range: {step: 1, unit: 'day', bounds: " + bounds + "}}}, "
                + IntStream.range(0, branches)
                        .mapToObj(i -> "f" + i + branch)
                        .collect(joining(", ", "{$facet: {", "}}"));
    }

    @Test
    void aReportOnDenseDaysRuns() {
        assumeTrue(server().version() >= 5.1);
        String days = "{$project: {n: 1, day: ['$from', '$to']}}, {$unwind: '$day'}, ";
        String january = days + report("[{$date: '2024-01-01T00:00:00Z'}, {$date: '2024-02-01T00:00:00Z'}]", 4);

        ordinary(january);
        ordinary(days + report("'full'", 4));
        assertThat(scene.explain(AGGREGATE, "orders", "pipeline: [" + january + "]")
                        .toJson())
                .doesNotContain("porthole:");
    }

    @Test
    void aReportOnTooManyDenseDaysFailsAndSaysSo() {
        assumeTrue(server().version() >= 5.1);
        String days = "{$project: {n: 1, day: ['$from', {$toDate: '2330-01-01'}]}}, {$unwind: '$day'}, ";

        assertThat(aggregate(days + report("'full'", 4)).text()).startsWith("$densify would give more than");
    }

    @Test
    void constantBoundsHoldWhereverTheRowsLie() {
        assumeTrue(server().version() >= 5.1);
        String rows = "{$project: {n: [-900, -500, 900]}}, {$unwind: '$n'}, {$set: {p: {$lt: ['$n', -600]}}}, ";
        String dense = "{$densify: {field: 'n', X range: {step: 1, bounds: [0, 10]}}}, {$count: 'n'}";

        assertThat(scene.aggregate("orders", rows + dense.replace("X", ""))).isEqualTo(expected("{n: 13}"));
        assertThat(scene.aggregate("orders", rows + dense.replace("X", "partitionByFields: ['p'],")))
                .isEqualTo(expected("{n: 23}"));
    }

    static Stream<String> ordinary() {
        String join =
                "{$lookup: {from: 'orders', localField: 'n', foreignField: 'n', as: 'a', pipeline: [{$project: {n: 1, items: 1}}, X]}}";
        String grid = "{$project: {d: " + range(365) + ", h: " + range(24) + "}}, {$unwind: '$d'}, {$unwind: '$h'}, ";
        String byDay = grid + "{$group: {_id: '$d', hours: {$push: {h: '$h'}}}}, ";
        String words = "regex: '^[a-z]+( [a-z]+)*$'}}";
        return Stream.of(
                set(reduce("'$items'", "{}", "{before: '$$value', sku: '$$this.sku'}")),
                "{$set: {'address.days': " + map(range(3650), DAY) + "}}, {$count: 'n'}",
                "{$set: {'items.share': {$sum: '$items.qty'}}}",
                "{$redact: {$cond: [{$in: ['x', {$ifNull: ['$tags', ['x']]}]}, '$$DESCEND', '$$PRUNE']}}",
                byDay
                        + "{$group: {_id: null, a: {$push: {d: '$_id', hours: '$hours'}}}}, {$project: {n: {$size: '$a'}}}",
                byDay
                        + "{$project: {hours: 1, week: {$mod: ['$_id', 7]}}}, {$group: {_id: '$week', days: {$push: {d: '$_id', hours: '$hours'}}}}, "
                        + "{$group: {_id: null, a: {$push: '$days'}}}, {$project: {n: {$size: '$a'}}}",
                byDay + "{$facet: {rows: [{$sort: {_id: 1}}, {$limit: 1}], total: [{$count: 'n'}]}}",
                byDay + "{$facet: {rows: [{$sort: {_id: 1}}]}}, {$project: {n: {$size: '$rows'}}}",
                grid
                        + "{$setWindowFields: {sortBy: {d: 1}, output: {w: {$push: '$d', window: {documents: [-6, 0]}}}}}, "
                        + "{$unwind: '$w'}, {$count: 'n'}",
                set(filter("'$tags'", "{$regexMatch: {input: {$toLower: '$$v'}, " + words)),
                set(filter("{$split: ['$text', ' ']}", "{$regexMatch: {input: {$toLower: '$$v'}, " + words)),
                set(filter("'$items.qty'", "{$regexMatch: {input: {$toString: '$$v'}, " + words)),
                set(filter(
                        "['stock', 'x', 'broker']",
                        "{$anyElementTrue: ["
                                + map("'$tags'", "{$regexMatch: {input: {$toLower: '$$this'}, regex: '$$v'}}") + "]}")),
                set(reduce(
                        "[" + "['é', 'e'], ".repeat(23) + "['a', 'b']]",
                        "{$toLower: '$text'}",
                        replace("'$$value'", "{$first: '$$this'}", "{$last: '$$this'}"))),
                set(reduce("[" + "'<', ".repeat(19) + "'&']", "'$text'", replace("'$$value'", "'$$this'", "' '"))),
                set(nested(replace("X", "'CA'", "'California'"), 9, "'$text'")),
                set(reduce(
                        "'$items.qty'",
                        "[0]",
                        "{$concatArrays: ['$$value', " + map("{$slice: ['$$value', -1]}", "{$add: ['$$this', 1]}")
                                + "]}")),
                set(reduce(
                        "'$tags'",
                        "{}",
                        "{$arrayToObject: {$concatArrays: [{$objectToArray: '$$value'}, [{k: '$$this', v: 1}]]}}")),
                set(reduce(
                        "'$tags'",
                        "[]",
                        "{$concatArrays: [" + filter("'$$value'", "{$lt: ['$$v', '$$this']}") + ", ['$$this'], "
                                + filter("'$$value'", "{$gte: ['$$v', '$$this']}") + "]}")),
                set(reduce(
                        "[' ', ',', '&']",
                        "['$text']",
                        reduce("'$$value'", "[]", "{$concatArrays: ['$$value', {$split: ['$$this', ' ']}]}"))),
                set(reduce("'$items'", "[]", "['$$value', '$$this.sku']")),
                set(map(range(3650), "{day: " + DAY + ", text: '$text'}")) + ", {$unwind: '$a'}, {$count: 'n'}",
                set(map(DAYS, "{$dateToString: {date: " + DAY + ", format: '%Y-%m-%d'}}")),
                set(DAYS) + ", {$set: {b: " + range(24) + "}}, {$unwind: '$a'}, {$unwind: '$b'}, {$count: 'n'}",
                "{$group: {_id: null, from: {$min: '$from'}, to: {$max: '$to'}, all: {$push: {at: '$from', n: '$n'}}}}, "
                        + set(map(
                                DAYS,
                                "{$let: {vars: {day: " + DAY
                                        + "}, in: {$filter: {input: '$all', cond: {$eq: ['$$this.at', '$$day']}}}}}")),
                set(range(365)) + ", {$unwind: '$a'}"
                        + ", {$group: {_id: '$n', a: {$push: '$a'}, n: {$max: '$n'}}}, {$unwind: '$a'}".repeat(3)
                        + ", {$count: 'n'}",
                set(reduce(
                        "'$tags'",
                        "''",
                        "{$concat: ['$$value', {$cond: [{$eq: ['$$value', '']}, '', ', ']}, '$$this']}")),
                set(reduce(range(2000), "''", "{$concat: ['$$value', {$toString: '$$this'}]}")),
                set(reduce("'$lists'", "[]", "{$concatArrays: ['$$value', '$$this']}")),
                set(reduce(
                        "'$lists'",
                        "[]",
                        "{$concatArrays: ['$$value', "
                                + reduce("'$$this'", "[]", "{$concatArrays: ['$$value', ['$$this']]}") + "]}")),
                set(reduce(
                        "'$tags'", "[]", "{$concatArrays: ['$$value', [{$ifNull: ['$$this', {$last: '$$value'}]}]]}")),
                set(
                        reduce(
                                "'$items'",
                                "{sum: 0, all: []}",
                                "{sum: {$add: ['$$value.sum', '$$this.qty']}, all: {$concatArrays: ['$$value.all', [{sku: '$$this.sku', before: '$$value.sum'}]]}}")),
                set(reduce(
                        "'$items'",
                        "{}",
                        "{$mergeObjects: ['$$value', {$arrayToObject: [[['$$this.sku', '$$this.qty']]]}]}")),
                set(reduce("'$items'", "[]", """
                        {$cond: [{$in: ['$$this.sku', '$$value.sku']},
                          {$map: {input: '$$value', as: 'old', in: {sku: '$$old.sku', all: {$concatArrays: ['$$old.all', ['$$this.qty']]}}}},
                          {$concatArrays: ['$$value', [{sku: '$$this.sku', all: ['$$this.qty']}]]}]}""")),
                set(reduce(
                        "[['<', '&lt;'], ['>', '&gt;']]",
                        "'$text'",
                        "{$replaceAll: {input: '$$value', find: {$first: '$$this'}, replacement: {$last: '$$this'}}}")),
                set(nested("{$replaceAll: {input: X, find: '&', replacement: '&amp;'}}", 5, "'$text'")),
                set(reduce(
                        "{$split: ['$text', ' ']}",
                        "''",
                        "{$concat: ['$$value', {$toUpper: {$substrCP: ['$$this', 0, 1]}}]}")),
                set(reduce(
                        range("{$strLenCP: '$text'}"),
                        "''",
                        "{$concat: [{$substrCP: ['$text', '$$this', 1]}, '$$value']}")),
                set(map(range("{$size: '$items'}"), "{$sum: {$slice: ['$items.qty', {$add: ['$$this', 1]}]}}")),
                set(map("'$items'", map("'$$this.parts'", map("'$$this.codes'", "{$in: ['$$this', '$tags']}")))),
                set(reduce(range("{$add: [20000, {$size: '$items'}]}"), "0", "{$add: ['$$value', '$$this']}")),
                set("{$regexMatch: {input: {$toString: '$n'}, regex: '[0-9]+(,[0-9]{3})*'}}"),
                set("{$concat: ['$text', ' ', {$toString: '$n'}]}") + ", {$match: {a: {$regex: 'a.*c.*3'}}}",
                set("{$range: [{$numberDecimal: '-0'}, 2]}"),
                "{$unionWith: {coll: 'orders', pipeline: [{$match: {n: 3}}, {$project: {a: {$mergeObjects: [{b: [{c: 1}]}, {$dateToParts: {date: '$to'}}]}}}]}}, {$facet: {all: [{$skip: 1}]}}, {$project: {n: {$size: '$all'}}}",
                "{$densify: {field: 'n', range: {step: 3, bounds: [0, 9]}}}, " + set("{$split: ['$text', 'a']}")
                        + ", {$redact: {$cond: [{$setEquals: [{$ifNull: ['$items.qty', []]}, {$ifNull: ['$items.qty', []]}]},"
                        + " '$$DESCEND', '$$PRUNE']}}, {$count: 'n'}",
                set("{$range: ['$n', -9, -2]}"),
                set("{$range: [2000000000, '$n']}"),
                "{$set: {'address.city': {$ifNull: ['$address.city', '']}}}, ".repeat(8) + "{$limit: 1}",
                "{$set: {text: {$concat: ['$text', '.']}}}, ".repeat(100) + "{$limit: 1}",
                "{$unwind: '$tags'}, {$unwind: '$lists'}, {$unwind: '$items'}, {$unwind: '$items.parts'}, {$unwind: '$items.parts.codes'}, {$count: 'n'}",
                set(reduce(range(100), "0", "['$$value']")) + ", {$count: 'n'}",
                "{$lookup: {from: 'orders', pipeline: [{$match: {n: 3}}], as: 'j'}}, {$facet: {all: [{$project: {'j.tags': 1}}]}}, "
                        + set(reduce("'$all'", "[]", "['$$value', '$$this.j']")),
                "{$set: {'items.share': {$sum: '$items.qty'}}}, ".repeat(10) + "{$unwind: '$items'}",
                "{$match: {$jsonSchema: {required: ['n'], properties: {text: {pattern: '^[a-z]+( .+)*$'}}}}}",
                grid + "{$match: {$jsonSchema: {properties: {d: {minimum: 300}}}}}, {$count: 'n'}",
                set(filter(range(1000), "{$regexMatch: {input: '$text', regex: '^([a-z]{2})+-[0-9]+$'}}")),
                set(filter(
                        "[" + "'stock', ".repeat(99) + "'c']",
                        "{$regexMatch: {input: '$text', regex: {$concat: ['$$v', 's?']}}}")),
                nested(join, 5, "{$limit: 9}"));
    }

    @ParameterizedTest
    @MethodSource
    void ordinary(String stages) {
        List<BsonDocument> direct = new ArrayList<>(
                List.of(BsonDocument.parse("{$match: {tenant: 'acme'}}"), BsonDocument.parse("{$unset: 'tenant'}")));
        String pipeline = "[" + stages + "]";
        Notation.value(pipeline).asArray().forEach(stage -> direct.add(stage.asDocument()));
        List<BsonValue> rows = scene.collection("orders").aggregate(direct).into(new ArrayList<>());

        assertThat(scene.rows(AGGREGATE, "orders", "pipeline: " + pipeline)).isEqualTo(Canonical.TWINS.of(rows));
    }

    @Test
    void aComputedRangeThatIsTooLongFailsAndSaysSo() {
        Reply reply = scene.call(FIND, "orders", "projection: {a: " + range("{$multiply: ['$n', 1000000]}") + "}");

        assertThat(reply.status()).isEqualTo(Reply.REJECTED);
        assertThat(reply.text()).startsWith("A list made by $range would have more than 500000 items");
    }

    @Test
    void aValueDoubledAComputedNumberOfTimesIsDoubledOnlyAFewTimes() {
        String twice = reduce(range("{$multiply: ['$n', 20]}"), "[1]", "{$concatArrays: ['$$value', '$$value']}");

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [" + set(twice) + "]")
                        .text())
                .contains("more than 10 items");
    }

    @Test
    void aFoldOverAStoredArrayFailsOnceItsValueIsTooLong() {
        String fold = reduce(
                "{$concatArrays: [" + "'$tags', ".repeat(15) + "[]]}",
                "[1]",
                "{$concatArrays: ['$$value', '$$value']}");

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [" + set(fold) + "]")
                        .text())
                .startsWith("A value made by $reduce would have more than");
    }

    @Test
    void replacementsInStoredTextFailOnceItIsTooLong() {
        String text = nested(replace("X", "'a'", "'aaaaaaaa'"), 9, "'$text'");

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [" + set(text) + "]")
                        .text())
                .startsWith("A text made by $replaceAll would have more than 1000000 bytes");
    }

    @Test
    void theBestOfEachGroupAreAsManyAsAskedFor() {
        assumeTrue(server().version() >= 5.2);
        ordinary(set(range(8760)) + ", {$unwind: '$a'}, {$group: {_id: {$mod: ['$a', 365]}, "
                + "t: {$topN: {n: 3, sortBy: {a: -1}, output: '$a'}}}}, {$unwind: '$t'}, {$count: 'n'}");
    }

    @Test
    void denseRowsAreGatheredInTwoLevels() {
        assumeTrue(server().version() >= 5.1);
        ordinary("{$project: {n: [1, 20000]}}, {$unwind: '$n'}, " + DENSE
                + ", {$group: {_id: {$mod: ['$n', 30]}, days: {$push: {n: '$n', id: '$_id'}}}}"
                + ", {$group: {_id: null, a: {$push: {y: '$_id', days: '$days'}}}}, {$project: {n: {$size: '$a'}}}");
    }

    @Test
    void aComputedRangeUnderADottedPathIsChargedForEachItem() {
        String stages = set(range(100_000)) + ", {$set: {'a.x': {$sum: " + range("{$add: ['$n', 400000]}") + "}}}";

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [" + stages + "]").text())
                .contains("more than 30 items");
    }

    @Test
    void aCountedFoldNeverMeetsAHiddenRow() {
        scene.collection("orders")
                .insertOne(BsonDocument.parse("{_id: 3, tenant: 'other', tags: [" + "1, ".repeat(29) + "1]}"));
        String fold = reduce("'$tags'", "[1]", "{$concatArrays: ['$$value', '$$value']}");

        assertThat(scene.count("orders", "{$expr: {$eq: [{$size: " + fold + "}, 4]}}"))
                .isOne();
    }

    @Test
    void computedRangesInsideEachOtherShareTheBudget() {
        String each = range("{$multiply: ['$n', 1000]}");

        Reply reply = scene.call(AGGREGATE, "orders", "pipeline: [" + set(nested(map(each, "X"), 3, "1")) + "]");

        assertThat(reply.text()).contains("more than 100 items");
    }

    @Test
    void aComputedRangeNeverMeetsAHiddenRow() {
        assertThat(scene.count("orders", "{$expr: {$gt: [{$size: " + range("'$n'") + "}, 2]}}"))
                .isOne();
    }

    @Test
    void aComputedRangeLeavesOtherErrorsToMongoDb() {
        Reply reply = scene.call(COUNT, "orders", "filter: {$expr: " + range("'$text'") + "}");

        assertThat(reply.text()).startsWith("MongoDB rejected the query").contains("$range");
    }

    @Test
    void aRangeOverAStoredArrayIsSentAsItIsWritten() {
        String stage = set(range("{$size: '$items'}"));

        assertThat(scene.explain(AGGREGATE, "orders", "pipeline: [" + stage + "]")
                        .toJson())
                .doesNotContain("$let");
    }

    @Test
    void tooManyDenseRowsFailAndSaySo() {
        assumeTrue(server().version() >= 5.1);
        String stages = "{$project: {n: [1, 900000]}}, {$unwind: '$n'}, " + DENSE + ", {$count: 'n'}";

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [" + stages + "]").text())
                .startsWith("$densify would add more rows");
    }

    @Test
    void denseRowsThatAreGatheredForALoopAreCounted() {
        assumeTrue(server().version() >= 5.1);
        String gathered = ", {$unwind: '$n'}, " + DENSE + ", {$group: {_id: null, a: {$push: '$n'}}}, "
                + "{$project: {_id: 0, n: {$size: " + map("'$a'", "{$in: [-1, '$a']}") + "}}}";

        assertThat(scene.aggregate("orders", "{$project: {n: [1, 9]}}" + gathered))
                .isEqualTo(expected("{n: 9}"));
        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [{$project: {n: [1, 20000]}}" + gathered + "]")
                        .text())
                .startsWith("A list made by $densify would have more than");
    }
}

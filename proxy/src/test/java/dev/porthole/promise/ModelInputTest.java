package dev.porthole.promise;

import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Tool;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Input as models send it gives the answer of its clean form, with or without {@code fieldTypes}. */
class ModelInputTest {
    private static final List<String> COLLECTIONS = List.of("typed", "untyped");
    private static Scene scene;

    @BeforeAll
    static void load() {
        scene = new Scene(Server.standalone());
        String rules = ofAcme("n", "at", "ref", "uid", "price", "day", "lines.at");
        String types =
                ", fieldTypes: {at: 'date', ref: 'objectId', uid: 'uuid', price: 'decimal', day: 'string', 'lines.at': 'date'}";
        String order = "{tenant: 'acme', n: #, at: {$date: '2026-03-0#T00:00:00Z'}, day: '2026-03-0#',"
                + " ref: {$oid: '6a9d0100000000000000000#'}, uid: {$uuid: '0f8fad5b-d9cb-469f-a165-70867728951#'},"
                + " price: {$numberDecimal: '25.3#'}, lines: [{at: {$date: '2026-03-0#T00:00:00Z'}}]}";
        for (String name : COLLECTIONS) {
            scene.expose(name, name.equals("typed") ? rules + types : rules, 3, i -> order.replace("#", "" + (i + 1)));
        }
        scene.expose(
                "mixed",
                open("v"),
                "{v: 25.31}",
                "{v: {$numberDecimal: '25.31'}}",
                "{v: '2026-03-01'}",
                "{v: {$date: '2026-03-01T00:00:00Z'}}");
    }

    @AfterAll
    static void drop() {
        scene.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {at: '2026-03-02'}                                             | 1
            {at: {$gte: '2026-03-02', $lt: '2026-03-03T00:00:00Z'}}        | 1
            {at: {$gt: '2026-03-02T00:30:00+01:00'}}                       | 2
            {at: {$lt: {$date: '2026-03-03'}}}                             | 2
            {at: {$ne: '2026-03-02'}}                                      | 2
            {at: {$not: {$gte: '2026-03-02'}}}                             | 1
            {$nor: [{at: {$in: ['2026-03-01', '2026-03-02']}}]}            | 1
            {lines: {$elemMatch: {at: {$gte: '2026-03-02'}}}}              | 2
            {'lines.at': {$all: ['2026-03-02']}}                           | 1
            {day: {$gte: '2026-03-02'}}                                    | 2
            {ref: '6a9d01000000000000000002'}                              | 1
            {ref: {$nin: ['6A9D01000000000000000002']}}                    | 2
            {uid: '0f8fad5b-d9cb-469f-a165-708677289512'}                  | 1
            {at: {$gte: '2026/3/2', $lte: '2026-04-31'}}                   | 2
            {at: {$gte: '2026', $lt: '2027'}}                              | 3
            {at: {$lt: '1772409600000'}}                                   | 1
            {ref: 'ObjectId(6a9d01000000000000000002)'}                    | 1
            {day: {$in: [{$regex: '-02$', $options: 'i'}]}}                | 1
            {price: 25.31}                                                 | 1
            {price: '25.31'}                                               | 1
            {price: {$gt: 25.31}}                                          | 2
            {price: {$lte: 25.31}}                                         | 1
            {price: {$gte: 25.32, $lt: 25.33}}                             | 1
            """)
    void plainValuesMatchWhatTheyStandFor(String filter, int matches) {
        for (String collection : COLLECTIONS) {
            assertThat(scene.count(collection, filter)).as(collection).isEqualTo(matches);
            assertThat(scene.rows(FIND, collection, "filter: " + filter)).hasSize(matches);
            assertThat(scene.aggregate(collection, "{$set: {one: 1}}", "{$match: " + filter + "}"))
                    .hasSize(matches);
        }
    }

    @Test
    void aComputedOrJoinedFieldTakesPlainValuesToo() {
        for (String collection : COLLECTIONS) {
            assertThat(scene.aggregate(
                            collection,
                            "{$group: {_id: '$n', last: {$max: '$at'}}}",
                            "{$match: {last: {$gt: '2026-03-02'}}}"))
                    .hasSize(1);
            assertThat(scene.aggregate(
                            collection,
                            "{$lookup: {from: 'typed', localField: 'n', foreignField: 'n', as: 'o'}}",
                            "{$match: {'o.price': 25.32}}"))
                    .hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            '2026-03-02'                                         | {$gte: ['$at', '$v']}  | 2
            {$literal: '2026-03-02'}                             | {$gt: ['$v', '$at']}   | 1
            '2026-03-02'                                         | {$gte: ['$day', '$v']} | 2
            '6a9d01000000000000000002'                           | {$eq: ['$ref', '$v']}  | 1
            '2030-01-01'                                         | {$gt: ['$v', {$date: '2026-01-01T00:00:00Z'}]} | 3
            '2026-03-02'                                         | {$in: ['$v', [{$date: '2026-03-02T00:00:00Z'}]]} | 3
            '2026-03-02'                                         | {$in: ['$v', '$lines.at']} | 1
            ['2026-03-01', '2026-03-09', '2026-03-03']           | {$in: ['$at', '$v']}   | 2
            '2026-03-01'                                         | {$in: ['$at', ['$v', '2026-03-03']]} | 2
            25.31                                                | {$gt: ['$price', '$v']} | 2
            {$cond: [{$eq: ['$n', 3]}, '2026-03-02', '2027-01-01']} | {$lt: ['$at', '$v']} | 2
            {$cond: [{$eq: ['$n', 1]}, '$at', null]}             | {$gte: [{$ifNull: ['$v', '2026-03-02']}, '$at']} | 2
            """)
    void aPlainValueThatWasComputedIsComparedAsIfItStoodThere(String value, String test, int matches) {
        for (String collection : COLLECTIONS) {
            assertThat(scene.aggregate(collection, "{$set: {v: " + value + "}}", "{$match: {$expr: " + test + "}}"))
                    .as(collection)
                    .hasSize(matches);
        }
    }

    @Test
    void tooManyComputedDatesAreRefusedWithTheirSpellingButATableOfRatesIsAnswered() {
        String pipeline =
                "pipeline: [{$set: {v: {$arrayElemAt: [[%s], '$n']}}}, {$match: {$expr: {$lt: ['$v', '$n']}}}]";
        String dates = IntStream.range(0, 40)
                .mapToObj(n -> "'" + (2000 + n) + "-01-01'")
                .collect(joining(", "));
        String rates = IntStream.range(0, 40).mapToObj(n -> "0." + n + "1").collect(joining(", "));

        assertThat(scene.call(Tool.AGGREGATE, "untyped", pipeline.formatted(dates))
                        .text())
                .contains("$date");
        assertThat(scene.rows(Tool.AGGREGATE, "untyped", pipeline.formatted(rates)))
                .hasSize(3);
    }

    @Test
    void withoutATypeEachReadingAppliesToItsOwnTypeAndNegationsExcludeBoth() {
        assertThat(scene.count("mixed", "{v: 25.31}")).isEqualTo(2);
        assertThat(scene.count("mixed", "{v: {$gt: 25.31}}")).isZero();
        assertThat(scene.count("mixed", "{v: {$lt: 25.31}}")).isZero();
        assertThat(scene.count("mixed", "{v: '2026-03-01'}")).isEqualTo(2);
        assertThat(scene.count("mixed", "{v: {$nin: ['2026-03-01', 25.31]}}")).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {$gte: ['$at', '2026-03-02']}                                  | 2 | $date
            {$gt: ['2026-03-02', '$at']}                                   | 1 | $date
            {$in: ['$at', ['2026-03-02']]}                                 | 1 | $date
            {$gte: ['$day', '2026-03-02']}                                 | 2 | $literal
            {$eq: ['$ref', '6a9d01000000000000000002']}                    | 1 | $oid
            {$eq: ['$uid', '0f8fad5b-d9cb-469f-a165-708677289512']}        | 1 | $uuid
            {$gt: ['$price', 25.31]}                                       | 2 | $numberDecimal
            {$eq: [{$dateTrunc: {date: '$at', unit: 'month'}}, '2026-03-01']} | 3 | $date
            """)
    void aMistypedComparisonInAnExpressionIsConvertedOrRefusedWithItsSpelling(
            String test, int matches, String spelling) {
        for (String collection : COLLECTIONS) {
            Reply reply = scene.call(FIND, collection, "filter: {$expr: " + test + "}");
            if (reply.is(Reply.REFUSED)) {
                assertThat(reply.text()).contains(spelling);
            } else {
                assertThat(reply.rows()).as(collection).hasSize(matches);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FIND      | filter: '{"n": {"$gt": 1}}', sort: '{"n": -1}', projection: '{"n": 1}', limit: '1', skip: '1'
            FIND      | filter: {n: 2}, sort: null, projection: {n: true}, limit: null, skip: null
            FIND      | sort: {n: 'desc'}, projection: {n: 1, _id: 0}, limit: 1.0, skip: 1
            FIND      | filter: {n: {$gt: 1}}, sort: {n: 'asc'}, projection: {n: 1}, limit: 1
            AGGREGATE | pipeline: '[{"$match": {"n": 2}}, {"$project": {"n": 1}}]'
            AGGREGATE | pipeline: [{$match: {n: {$lt: 3}}}, {$sort: {n: 'desc'}}, {$limit: 1}, {$project: {n: 1}}]
            """)
    void argumentsMayComeAsTextOrNullAndDirectionsAsWords(Tool tool, String arguments) {
        assertThat(scene.rows(tool, "untyped", arguments)).isEqualTo(expected("{n: 2}"));
    }
}

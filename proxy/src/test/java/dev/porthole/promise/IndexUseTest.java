package dev.porthole.promise;

import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.porthole.command.Tool;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries keep the indexes that they would use without Porthole, as MongoDB's profiler tells. */
class IndexUseTest {
    private static final int EVENTS = 5000;
    private static Scene scene;

    @BeforeAll
    static void load() {
        scene = new Scene(Server.standalone());
        String event = "{_id: %d, tenant: 'acme', at: {$date: %d}, n: %d, code: 'C%04d', kind: 'k%d', rank: %d,"
                + " price: {$numberDecimal: '%d.31'}, items: [{sku: 'S%d', cost: 1}], card: '4111000011112222'}";
        scene.expose(
                "events",
                ofAcme("_id", "at", "n", "code", "kind", "price", "items.sku", "card") + ", masks: {card: 'lastFour'}",
                EVENTS,
                i -> event.formatted(i, 1_767_225_600_000L + 60_000L * i, i % 1000, i / 2, i % 5, -i, i, i));
        for (String keys : List.of(
                "{at: 1}", "{n: 1}", "{code: 1, rank: 1}", "{price: 1}", "{'items.sku': 1}", "{tenant: 1, kind: 1}")) {
            scene.index("events", keys);
        }
        scene.expose("logs", open("kind"), EVENTS, i -> "{kind: 'k" + i % 5 + "'}")
                .index("logs", "{kind: 1}");
        scene.expose("shops", open("_id"), "{_id: 7}");
        scene.expose(
                "costly",
                ofAcme("n", "kind") + ", requireIndex: true",
                50,
                i -> "{tenant: 'acme', kind: 'k', n: " + i + "}");
        scene.index("costly", "{n: 1, rank: 1}");
    }

    @AfterAll
    static void drop() {
        scene.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            FIND      | events | filter: {_id: 7}
            FIND      | events | filter: {n: 7}
            FIND      | events | filter: {n: {$in: [7, 8]}}, sort: {at: -1}
            FIND      | events | filter: {$or: [{n: 7}, {_id: 9}]}
            FIND      | events | filter: {code: 'C0007'}, limit: 1
            FIND      | events | filter: {code: {$regex: '^C000'}}
            FIND      | events | filter: {'items.sku': 'S7'}
            FIND      | events | filter: {items: {$elemMatch: {sku: 'S7'}}}
            FIND      | events | filter: {price: 25.31}
            FIND      | events | filter: {at: {$gte: '2026-01-02', $lt: '2026-01-02T00:05:00Z'}}
            FIND      | events | filter: {at: {$gte: '2026-01-02'}}, sort: {at: 1}, limit: 5
            FIND      | events | filter: {n: 7, $expr: {$gt: [{$strLenCP: '$code'}, 1]}}
            FIND      | events | filter: {n: 7, card: '****2222'}
            FIND      | events | sort: {at: -1}, limit: 5
            FIND      | events | sort: {at: -1}, limit: 5, skip: 5, projection: {upper: {$toUpper: '$code'}}
            FIND      | events | sort: {kind: 1}, limit: 5
            FIND      | events | limit: 5
            AGGREGATE | events | pipeline: [{$project: {m: '$n', h: {$hour: '$at'}}}, {$match: {m: '7'}}]
            COUNT     | events | filter: {$or: [{n: 7, kind: {$regex: 'k.*2'}}, {n: 8}]}
            COUNT     | events | filter: {$expr: {$gte: ['$at', '2026-01-04T11:00:00Z']}}
            FIND      | events | sort: '-at', projection: 'at, n', limit: 5
            COUNT     | events | filter: {$expr: {$gte: ['$at', {$subtract: ['$$NOW', {$multiply: [7, 86400000]}]}]}}
            FIND      | logs   | filter: {kind: 'k1'}, limit: 5
            FIND      | events | filter: {$or: [{kind: 'k1'}, {n: 7}]}, limit: 5
            FIND      | events | sort: {n: -1}, limit: 7, skip: 7
            AGGREGATE | events | pipeline: [{$sort: {n: -1}}, {$limit: 7}, {$unwind: '$items'}, {$count: 'n'}]
            COUNT     | events | filter: {n: 7}
            DISTINCT  | events | field: 'kind', filter: {n: 7}
            DISTINCT  | logs   | field: 'kind'
            AGGREGATE | events | pipeline: [{$sort: {at: -1}}, {$limit: 5}]
            AGGREGATE | events | pipeline: [{$project: {at: 1}}, {$sort: {at: -1}}, {$limit: 5}]
            AGGREGATE | events | pipeline: [{$set: {upper: {$toUpper: '$code'}}}, {$match: {n: 7}}]
            AGGREGATE | events | pipeline: [{$match: {n: 7}}, {$unwind: '$items'}, {$group: {_id: '$items.sku'}}]
            AGGREGATE | logs   | pipeline: [{$group: {_id: '$kind'}}]
            AGGREGATE | shops  | pipeline: [{$lookup: {from: 'events', localField: '_id', foreignField: 'n', as: 'e'}}]
            AGGREGATE | shops  | pipeline: [{$lookup: {from: 'events', let: {k: '$_id'}, as: 'e', pipeline: [{$match: {$expr: {$eq: ['$n', '$$k']}}}]}}]
            AGGREGATE | shops  | pipeline: [{$lookup: {from: 'events', let: {k: '$_id'}, as: 'e', pipeline: [{$match: {$expr: {$and: [{$eq: ['$$k', '$n']}, {$gt: [{$strLenCP: '$code'}, 1]}]}}}]}}]
            AGGREGATE | shops  | pipeline: [{$unionWith: {coll: 'events', pipeline: [{$match: {n: 7}}]}}]
            """)
    void aQueryThatAnIndexServesExaminesLittle(Tool tool, String collection, String arguments) {
        List<BsonDocument> operations = scene.profile(
                () -> assertThat(scene.rows(tool, collection, arguments)).isNotEmpty());

        assertThat(operations).isNotEmpty();
        assertThat(Math.max(sum(operations, "docsExamined"), sum(operations, "keysExamined")))
                .as(() -> scene.explain(tool, collection, arguments).toJson())
                .isLessThan(EVENTS / 25);
    }

    @ParameterizedTest
    @ValueSource(strings = {"events", "costly"})
    void aJoinOnAVariableWithAPlainDefaultKeepsItsIndex(String joined) {
        assumeTrue(Server.standalone().version() >= 7, "MongoDB 5.0 plans before it settles a $switch");

        aQueryThatAnIndexServesExaminesLittle(Tool.AGGREGATE, "shops", """
                pipeline: [{$lookup: {from: '%s', let: {k: {$ifNull: ['$_id', 0.1]}}, as: 'e',
                  pipeline: [{$match: {$expr: {$eq: ['$n', '$$k']}}}]}}]""".formatted(joined));
    }

    private static int sum(List<BsonDocument> operations, String figure) {
        return operations.stream()
                .mapToInt(operation ->
                        operation.getNumber(figure, new BsonInt32(0)).intValue())
                .sum();
    }

    @Test
    void aJoinReadsOnlyTheFieldsThatAreUsedAndSoSkipsAnUnusedMask() {
        String join =
                "pipeline: [{$lookup: {from: 'events', localField: '_id', foreignField: 'n', as: 'e'}}, {$unwind: '$e'}, {$project: {%s: 1}}]";

        assertThat(scene.explain(Tool.AGGREGATE, "shops", join.formatted("'e.kind'"))
                        .toJson())
                .doesNotContain("card");
        assertThat(scene.rows(Tool.AGGREGATE, "shops", join.formatted("'e.card'"))
                        .get(0))
                .contains("****2222");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            events | {n: 7}                         | count     | 5
            events | {}                             | count     | 5000
            events | {n: 7, card: '****2222'}       | aggregate | 5
            logs   | {kind: 'k1'}                   | count     | 1000
            logs   | {}                             | aggregate | 5000
            logs   | {kind: {$nin: []}}             | aggregate | 5000
            logs   | {$or: [{kind: 'k1'}, {}]}      | aggregate | 5000
            """)
    void aCountIsTheCheaperCommandWhereThatIsExact(String collection, String filter, String command, int count) {
        assertThat(scene.explain(Tool.COUNT, collection, "filter: " + filter).getFirstKey())
                .isEqualTo(command);
        assertThat(scene.count(collection, filter)).isEqualTo(count);
    }

    @Test
    void aProjectionAfterALimitIsMergedWithThePolicys() {
        String stages = "{$match: {n: 7}}, {$sort: {_id: 1}}, {$skip: 1}, {$limit: 1}, {$project: {code: 1}}";

        assertThat(scene.explain(Tool.AGGREGATE, "events", "pipeline: [" + stages + "]")
                        .toJson())
                .containsOnlyOnce("$project");
        assertThat(scene.aggregate("events", stages)).isEqualTo(Scene.expected("{_id: 1007, code: 'C0503'}"));
    }

    @Test
    void aFilterOnSwappedNamesTestsTheValuesThatTheyNowHold() {
        assertThat(scene.aggregate(
                        "events",
                        "{$set: {n: '$_id', _id: '$n'}}",
                        "{$match: {$or: [{n: 1007}, {_id: -1}]}}",
                        "{$project: {n: 1}}"))
                .isEqualTo(Scene.expected("{_id: 7, n: 1007}"));
    }

    @Test
    void aFilterBehindTheBarrierLeavesTheSortItsIndex() {
        String arguments = "filter: {code: {$regex: '[0-9]+.*4'}}, sort: {at: -1}, limit: 5";

        List<BsonDocument> operations = scene.profile(
                () -> assertThat(scene.rows(FIND, "events", arguments)).hasSize(5));

        assertThat(operations).isNotEmpty().noneMatch(operation -> operation.containsKey("hasSortStage"));
        // Older servers fill a batch of 4 MB for any pipeline that filters.
        assertThat(sum(operations, "docsExamined"))
                .isLessThanOrEqualTo(Server.standalone().version() >= 8 ? EVENTS / 25 : EVENTS);
    }

    @Test
    void aSortThatCarriesHiddenBytesMaySpillToDisk() {
        assertThat(scene.explain(FIND, "events", "sort: {n: 1, kind: 1}").toJson())
                .contains("\"allowDiskUse\": true");
    }

    @Test
    void requireIndexRefusesAScanAndNamesOnlyTheVisibleIndexedFields() {
        Reply scan = scene.call(FIND, "costly", "filter: {kind: 'k'}");

        assertThat(scan.status()).isEqualTo(Reply.REFUSED);
        assertThat(scan.text()).containsPattern("\\bn\\b").doesNotContain("rank", "tenant");
        assertThat(scene.count("costly", "{n: 7}")).isOne();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$limit: 1000000}, {$count: 'n'}",
                "{$skip: 1000000}",
                "{$match: {$expr: {$eq: ['$n', {$ifNull: ['$kind', 0]}]}}}"
            })
    void requireIndexIsNotPassedByAScanInDisguise(String stages) {
        assertThat(scene.call(Tool.AGGREGATE, "costly", "pipeline: [" + stages + "]")
                        .text())
                .contains("would scan all");
    }
}

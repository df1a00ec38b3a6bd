package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.mongodb.client.model.IndexOptions;
import dev.porthole.command.Tool;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views, time series and sparse indexes, where MongoDB does not act as it does on a plain collection. */
class StorageTest extends SceneTestBase {
    private static final String SEARCH =
            "{$graphLookup: {from: 'c', startWith: '$k', connectFromField: 'k', connectToField: 'k', as: 'j'}}";

    private void store(Storage storage, String rules, String... documents) {
        String holder = storage == Storage.VIEW ? "raw" : "c";
        scene.database()
                .runCommand(BsonDocument.parse(
                        storage == Storage.VIEW
                                ? "{create: 'c', viewOn: 'raw', pipeline: [{$set: {_id: '$user', all: '$$ROOT'}}]}"
                                : "{create: 'c', timeseries: {timeField: 'at'}}"));
        for (String document : documents) {
            scene.collection(holder).insertOne(BsonDocument.parse(document).append("at", new BsonDateTime(0)));
        }
        scene.expose("c", rules);
    }

    @ParameterizedTest
    @EnumSource(names = {"VIEW", "TIME_SERIES"})
    void theOrderOfStorageDoesNotChooseTheRowThatAFilterFailsOn(Storage storage) {
        store(storage, open("s"), "{s: 'stored first'}", "{s: 'least'}");

        assertThat(scene.call(Tool.AGGREGATE, "c", "pipeline: [{$match: {$expr: {$toInt: '$s'}}}]")
                        .text())
                .contains("'least'");
    }

    @ParameterizedTest
    @EnumSource(names = {"VIEW", "TIME_SERIES"})
    void groupsCanBeSorted(Storage storage) {
        store(storage, open("s"), "{s: 'x'}", "{s: 'y'}", "{s: 'y'}");

        assertThat(scene.aggregate("c", "{$sortByCount: '$s'}"))
                .isEqualTo(expected("{_id: 'y', count: 2}", "{_id: 'x', count: 1}"));
        assertThat(scene.aggregate("c", "{$group: {_id: '$s'}}", "{$sort: {_id: 1}}"))
                .isEqualTo(expected("{_id: 'x'}", "{_id: 'y'}"));
    }

    @ParameterizedTest
    @EnumSource(names = {"VIEW", "TIME_SERIES"})
    void aGraphIsNotSearchedWhereIdsMayRepeat(Storage storage) {
        store(storage, open("_id", "k"), "{k: 1, user: 'u'}", "{k: 1, user: 'u'}");

        assertThat(scene.call(AGGREGATE, "c", "pipeline: [" + SEARCH + "]").toString())
                .startsWith("REFUSED pipeline[0].$graphLookup.from")
                .contains("_id may repeat");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {$match: {k: 1}}, {$set: {j: 1}}, {$unset: ['h']} | true
            {$project: {_id: 1, k: 1}}                        | true
            {$project: {_id: '$k', k: 1}}                     | false
            {$unset: '_id'}                                   | false
            {$project: {_id: '$_id', k: 1}}                   | true
            {$group: {_id: '$h', k: {$max: '$k'}}}            | true
            {$group: {_id: '$h'}}, {$unwind: '$_id'}          | false
            {$setWindowFields: {output: {r: {$sum: 1}}}}      | true
            {$unwind: '$h'}                                   | false
            {$set: {_id: '$_id'}}                             | true
            {$sortByCount: '$h'}, {$set: {k: 1}}              | true
            """)
    void aGraphIsSearchedInAViewThatKeepsItsIds(String stages, boolean searched) {
        scene.database().runCommand(BsonDocument.parse("{create: 'c', viewOn: 'raw', pipeline: [" + stages + "]}"));
        scene.collection("raw")
                .insertMany(List.of(BsonDocument.parse("{k: 1, h: [1, 2]}"), BsonDocument.parse("{k: 1}")));
        scene.expose("c", open("k"));

        Reply reply =
                scene.call(AGGREGATE, "c", "pipeline: [{$limit: 1}, " + SEARCH + ", {$project: {n: {$size: '$j'}}}]");
        if (searched) {
            assertThat(reply.rows()).containsExactly(BsonDocument.parse("{n: 2}"));
        } else {
            assertThat(reply.toString()).contains("_id may repeat");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"VIEW", "TIME_SERIES"})
    void aHiddenElementLeavesNoGap(Storage storage) {
        store(storage, open("items.sku"), "{items: ['HIDDEN', {sku: 1}, [2, {sku: 2}]]}");

        assertThat(scene.aggregate("c", "{$project: {n: {$size: '$items'}, m: {$size: {$last: '$items'}}}}"))
                .isEqualTo(expected("{n: 2, m: 1}"));
    }

    @Test
    void aSampleOfATimeSeriesKeepsToTheScope() {
        store(
                Storage.TIME_SERIES,
                Scene.ofAcme("v"),
                IntStream.range(0, 30)
                        .mapToObj(i -> i % 10 == 0 ? "{tenant: 'acme', v: 1}" : "{tenant: 'other', v: 'HIDDEN'}")
                        .toArray(String[]::new));

        assertThat(scene.aggregate("c", "{$sample: {size: 3}}")).isEqualTo(expected("{v: 1}", "{v: 1}", "{v: 1}"));
        assertThat(scene.aggregate("c", "{$match: {v: {$ne: 2}}}", "{$sample: {size: 3}}"))
                .isEqualTo(expected("{v: 1}", "{v: 1}", "{v: 1}"));
    }

    @Test
    void anIndexDoesNotTurnAMissingMaskedFieldIntoNull() {
        scene.expose(
                        "c",
                        Scene.ofAcme("k", "card") + ", masks: {card: 'lastFour'}",
                        "{tenant: 'acme', card: 'x'}",
                        "{tenant: 'acme'}")
                .index("c", "{tenant: 1, card: 1}");

        assertThat(scene.count("c", "{card: {$exists: true}}")).isOne();
    }

    @Test
    void hiddenDocumentsDoNotOrderTheFieldsOfATimeSeries() {
        store(
                Storage.TIME_SERIES,
                Scene.ofAcme("z", "y", "x"),
                "{x: 1, y: 1, z: 1}",
                "{tenant: 'acme', y: 2, z: 2, x: 2}");

        assertThat(scene.call(FIND, "c", "").text()).contains("{\"z\":2,\"y\":2,\"x\":2}");
    }

    @Test
    void hiddenDocumentsDoNotDecideWhetherABucketIsRead() {
        store(Storage.TIME_SERIES, Scene.ofAcme("v"), "{tenant: 'acme', v: [1, 5]}", "{v: [0]}");

        assertThat(scene.count("c", "{v: 5}")).isOne();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$expr: {$lt: ['$n', 5]}}",
                "{$expr: {$gte: [5, '$n']}}",
                "{$or: [{$expr: {$lt: ['$n', 5]}}, {n: 7}]}",
                "{n: null, $expr: {$or: [{$lt: ['$n', 5]}, {$eq: ['$n', 7]}]}}",
                "{n: {$gte: {$minKey: 1}}}",
                "{n: {$lte: null}, k: 2}"
            })
    void aSparseIndexLosesNoDocumentThatMatchesByAMissingField(String filter) {
        scene.expose("c", open("n", "k"), "{k: 1, n: 1}", "{k: 2}");
        scene.collection("c").createIndex(BsonDocument.parse("{n: 1, hidden: 1}"), new IndexOptions().sparse(true));

        assertThat(scene.rows(FIND, "c", "filter: " + filter)).contains("{k: 2}");
        assertThat(scene.aggregate(
                        "c",
                        "{$match: {k: 0}}",
                        "{$unionWith: 'c'}",
                        "{$match: " + filter + "}",
                        "{$group: {_id: '$k'}}"))
                .contains("{_id: 2}");
    }

    @Test
    void aClusteredCollectionLosesNoRowAboveMinKey() {
        assumeTrue(server().version() >= 5.3);
        scene.database().runCommand(BsonDocument.parse("{create: 'c', clusteredIndex: {key: {_id: 1}, unique: true}}"));
        scene.expose("c", open("_id"), "{_id: 1}", "{_id: 'a'}");

        assertThat(scene.count("c", "{_id: {$gte: {$minKey: 1}}}")).isEqualTo(2);
        assertThat(scene.count("c", "{_id: {$gt: {$numberDouble: 'NaN'}}}")).isZero();
        assertThat(scene.aggregate("c", "{$limit: 1}", "{$unionWith: 'c'}", "{$match: {_id: {$gte: {$minKey: 1}}}}"))
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$match: {'items.0.sku': {$gt: 'a'}}}",
                "{$match: {grid: {$elemMatch: {'0': 'b'}}}}",
                "{$match: {grid: {$all: [{$elemMatch: {'0': 'b'}}]}}}",
                "{$project: {other: '$items'}}, {$match: {'other.0.sku': 'b'}}",
                "{$match: {grid: 'none'}}, {$unionWith: 'c'}, {$match: {'items.0.sku': 'b'}}"
            })
    void aWildcardIndexLosesNoPositionInANestedArray(String stages) {
        scene.expose(
                        "c",
                        open("_id", "items", "grid"),
                        "{items: [{sku: 'b'}], grid: [{'0': 'b'}]}",
                        "{items: [[{sku: 'b'}]], grid: [['b']]}")
                .index("c", "{'items.$**': 1}")
                .index("c", "{'grid.$**': 1}");

        assertThat(scene.aggregate("c", stages, "{$count: 'n'}")).isEqualTo(expected("{n: 2}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$lookup: {from: 'c', localField: 'k', foreignField: '%s', as: 'j'}}",
                "{$graphLookup: {from: 'c', startWith: '$k', connectFromField: 'k', connectToField: '%s', as: 'j'}}"
            })
    void aJoinByPositionIsRefusedOnlyBeneathAWildcardIndex(String join) {
        scene.expose("c", open("_id", "k", "items", "years"), "{k: 1, items: [[{sku: 1}]], years: {'2024': 1}}")
                .index("c", "{'items.$**': 1}");

        assertThat(scene.call(AGGREGATE, "c", "pipeline: [" + join.formatted("items.0.sku") + "]")
                        .toString())
                .startsWith("REFUSED")
                .contains("wildcard index");
        assertThat(scene.aggregate("c", join.formatted("years.2024"), "{$project: {_id: 0, n: {$size: '$j'}}}"))
                .isEqualTo(expected("{n: 1}"));
    }

    @Test
    void aNumberAsANameKeepsItsIndexBesideAWildcardElsewhere() {
        scene.expose("c", open("y") + ", requireIndex: true", "{y: {'2024': 5}}")
                .index("c", "{'y.2024': 1}")
                .index("c", "{'other.$**': 1}");

        assertThat(scene.count("c", "{'y.2024': 5}")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{$match: {loc: BOX}}", "{$set: {place: '$loc'}}, {$match: {place: BOX}}"})
    void aHiddenRowOfABucketDoesNotMoveAVisiblePoint(String stages) {
        store(
                Storage.TIME_SERIES,
                Scene.ofAcme("loc"),
                "{loc: {lat: 17, lng: 1}}",
                "{tenant: 'acme', loc: {lng: 3, lat: 40}}");

        assertThat(scene.aggregate(
                        "c", stages.replace("BOX", "{$geoWithin: {$box: [[0, 0], [10, 45]]}}"), "{$count: 'n'}"))
                .isEqualTo(expected("{n: 1}"));
    }

    @Test
    void aViewThatJoinsASeriesKeepsItsPointsInPlace() {
        store(Storage.TIME_SERIES, open("loc"), "{loc: {lat: 17, lng: 1}}", "{k: 1, loc: {lng: 3, lat: 40}}");
        scene.collection("one").insertOne(BsonDocument.parse("{k: 1}"));
        scene.database()
                .runCommand(
                        BsonDocument.parse(
                                "{create: 'v', viewOn: 'one', pipeline: [{$lookup: {from: 'c', localField: 'k', foreignField: 'k', as: 'j'}}, {$unwind: '$j'}]}"));
        scene.expose("v", open("j.loc"));

        assertThat(scene.count("v", "{'j.loc': {$geoWithin: {$box: [[0, 0], [10, 45]]}}}"))
                .isOne();
    }

    @Test
    void underACollationAGraphRanksNothingByAHiddenId() {
        scene.database().runCommand(BsonDocument.parse("{create: 'c', collation: " + View.COLLATION + "}"));
        scene.expose("c", open("k", "n"));
        Set<List<String>> answers = new HashSet<>();
        for (int i = 0; i < 16; i++) {
            scene.collection("c").deleteMany(new BsonDocument());
            scene.collection("c").insertOne(BsonDocument.parse("{_id: 'a%d', k: 1, n: 'x'}".formatted(i)));
            scene.collection("c").insertOne(BsonDocument.parse("{_id: 'b%d', k: 1, n: 'X'}".formatted(i)));
            answers.add(scene.aggregate("c", "{$limit: 1}", SEARCH, "{$project: {j: '$j.n'}}"));
        }

        assertThat(answers).hasSize(1);
    }

    @Test
    void aPositionWithALeadingZeroIsAName() {
        scene.expose("c", open("a"), "{a: [{x: 1}]}", "{a: [{'00': 2}]}");

        assertThat(scene.rows(Tool.DISTINCT, "c", "field: 'a.00'")).isEqualTo(expected("2"));
    }

    @Test
    void aSparseIndexLosesNoDocumentOfAScope() {
        scene.expose(
                "c",
                open("k") + ", requiredFilter: {$or: [{$expr: {$lt: ['$n', 5]}}, {n: 7}]}",
                "{k: 1, n: 9}",
                "{k: 2}");
        scene.collection("c").createIndex(BsonDocument.parse("{n: 1}"), new IndexOptions().sparse(true));

        assertThat(scene.count("c", "{}")).isOne();
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.DISTINCT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.mongodb.client.model.IndexOptions;
import dev.porthole.command.Bson;
import dev.porthole.command.Tool;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A page costs about what it holds, and its order shows nothing hidden, for an account that has only {@code find} too. */
@ParameterizedClass
@EnumSource(
        value = Account.class,
        names = {"READER", "FINDER"})
class FirstPageTest {
    private static final int ROWS = 3000;

    private final Scene scene = new Scene(Server.withAccounts());

    FirstPageTest(Account account) {
        scene.uri = Server.withAccounts().uri(account);
    }

    @AfterEach
    void drop() {
        scene.close();
    }

    @Test
    void pagesExamineLittleAndHoldEachRowOnce() {
        String row = "{_id: %d, tenant: 'acme', at: %d, user: %d, status: '%s', tags: ['x', '%4$s']}";
        scene.expose(
                "c",
                ofAcme("_id", "at", "user", "status", "tags"),
                ROWS,
                i -> row.formatted(i, i, i % 500, i < 0.9 * ROWS ? "done" : "open"));
        List.of("at", "user", "status", "tags").forEach(field -> scene.index("c", "{" + field + ": 1}"));

        assertThat(List.of(
                        "sort: {at: -1}",
                        "sort: {user: -1}",
                        "sort: {user: -1, status: 1}",
                        "sort: {status: 1}",
                        "filter: {status: 'open'}",
                        "filter: {tags: 'open'}",
                        "filter: {at: {$gte: 2000, $lt: 2900}}",
                        "filter: {status: 'done', user: {$lt: 20}}",
                        "filter: {$or: [{status: 'open'}, {user: 7}]}"))
                .allSatisfy(arguments -> {
                    int examined = examined(arguments);
                    List<BsonValue> paged = Answer.follow(
                                    0, 6, skip -> scene.call(FIND, "c", arguments + ", limit: 17, skip: " + skip))
                            .rows();

                    assertThat(examined).as(arguments).isLessThan(ROWS / 20);
                    assertThat(paged)
                            .as(arguments)
                            .isEqualTo(scene.call(FIND, "c", arguments + ", limit: 102")
                                    .rows());
                });
    }

    @Test
    void theValuesOfAnIndexedArrayAreListedFromTheIndex() {
        scene.expose(
                        "c",
                        open("tags"),
                        ROWS,
                        i -> i == 0 ? "{}" : i == 1 ? "{tags: []}" : "{tags: ['x', " + i % 2 + "]}")
                .index("c", "{tags: 1}");

        List<BsonDocument> operations = scene.profile(
                () -> assertThat(scene.rows(DISTINCT, "c", "field: 'tags'")).isEqualTo(expected("0", "1", "'x'")));
        scene.collection("c").insertOne(BsonDocument.parse("{tags: [null, 2]}"));

        assertThat(operations)
                .isNotEmpty()
                .allMatch(operation ->
                        operation.getNumber("keysExamined", Bson.ZERO).intValue() < 20);
        assertThat(scene.rows(DISTINCT, "c", "field: 'tags'")).isEqualTo(expected("null", "0", "1", "2", "'x'"));
    }

    @Test
    void valuesTooManyForAScoutAreListedAllTheSame() {
        scene.expose("c", open("k"), ROWS, i -> "{k: '%0100d'}".formatted(i)).index("c", "{k: 1}");

        assertThat(scene.rows(DISTINCT, "c", "field: 'k', skip: " + (ROWS - 1)))
                .isEqualTo(expected("'%0100d'".formatted(ROWS - 1)));
    }

    @Test
    void aSortThatIsNarrowedStillGivesTheRowsBeyondItsScout() {
        scene.expose(
                        "c",
                        ofAcme("_id", "at", "tags"),
                        40,
                        i -> "{_id: %d, tenant: 'acme', at: %d, tags: %s}".formatted(i, i, i > 10 ? "[]" : "[1]"))
                .index("c", "{at: 1}");

        assertThat(scene.aggregate(
                        "c", "{$sort: {at: -1}}", "{$unwind: '$tags'}", "{$limit: 2}", "{$project: {_id: 1}}"))
                .isEqualTo(expected("{_id: 10}", "{_id: 9}"));
    }

    @Test
    void aHiddenIdThatMayBeANameRanksNothing() {
        scene.expose("c", open("review"), "{_id: 'zed', review: 'first'}", "{_id: 'amy', review: 'second'}");

        assertThat(scene.rows(FIND, "c", "limit: 1")).isEqualTo(expected("{review: 'first'}"));
    }

    @Test
    void anIndexWithAHiddenKeyThatHasJustAppearedRanksNothing() {
        scene.expose("c", open("_id", "k"), "{_id: 1, k: 1, margin: 2}", "{_id: 2, k: 1, margin: 1}");
        String[] join = {"{$limit: 1}", "{$lookup: {from: 'c', localField: 'k', foreignField: 'k', as: 'o'}}"};
        List<String> before = scene.aggregate("c", join);

        scene.index("c", "{k: 1, margin: 1}");

        assertThat(scene.aggregate("c", join)).isEqualTo(before);
    }

    @Test
    void aCollectionThatIsMadeAnewWithACollationKeepsItsScope() {
        scene.claims = "{tenant: 'acme'}";
        scene.expose("c", open("k") + ", requiredFilter: {tenant: {$claim: 'tenant'}}", "{tenant: 'acme', k: 1}");
        assertThat(scene.count("c", "{}")).isOne();

        scene.collection("c").drop();
        scene.database().runCommand(BsonDocument.parse("{create: 'c', collation: " + View.COLLATION + "}"));
        scene.collection("c").insertOne(BsonDocument.parse("{tenant: 'ACME', k: 2}"));

        assertThat(scene.count("c", "{}")).isZero();
    }

    @Test
    void aHiddenArrayChangesNoTieAndNoVerdict() {
        scene.expose(
                        "c",
                        ofAcme("_id", "n") + ", requireIndex: true",
                        "{_id: 1, tenant: 'acme', n: 2}",
                        "{_id: 2, tenant: 'acme', n: 2}")
                .index("c", "{n: 1}");
        Reply before = scene.call(FIND, "c", "sort: {n: -1}, limit: 1");

        scene.collection("c").insertOne(BsonDocument.parse("{n: [5, 6]}"));

        assertThat(before.rows()).hasSize(1);
        assertThat(scene.as("{}").call(FIND, "c", "sort: {n: -1}, limit: 1")).isEqualTo(before);
        assertThat(scene.count("c", "{n: 2}")).isEqualTo(2);
    }

    @Test
    void aReadFromAnIndexAloneDoesNotTakeAMissingFieldForNull() {
        scene.expose("c", ofAcme("a"), "{tenant: 'acme', a: null}", "{tenant: 'acme'}")
                .index("c", "{tenant: 1, a: 1}");

        assertThat(scene.rows(FIND, "c", "")).containsExactlyInAnyOrder("{a: null}", "{}");
        assertThat(scene.aggregate("c", "{$group: {_id: {$type: '$a'}}}"))
                .isEqualTo(expected("{_id: 'missing'}", "{_id: 'null'}"));
    }

    @Test
    void aPlanThatWasCachedForACompoundWildcardIndexLosesNoRowThatLacksItsKey() {
        assumeTrue(Server.withAccounts().version() >= 7);
        scene.expose("c", ofAcme("owner"), 40, i -> i < 5 ? "{tenant: 'acme'}" : "{tenant: 'acme', owner: " + i + "}")
                .index("c", "{tenant: 1}")
                .index("c", "{owner: 1, 'attrs.$**': 1}");
        IntStream.range(0, 4)
                .forEach(_ -> assertThat(scene.count("c", "{owner: 7}")).isOne());

        assertThat(scene.count("c", "{owner: null}")).isEqualTo(5);
    }

    @Test
    void aCoveredReadShowsNeitherANullNorTheOrderOfItsKeys() {
        scene.expose("c", ofAcme("_id", "a", "b"), "{_id: 1, tenant: 'acme'}", "{_id: 2, tenant: 'acme', b: 1, a: 1}")
                .index("c", "{tenant: 1, _id: 1, a: 1, b: 1}");

        assertThat(scene.rows(FIND, "c", "filter: {_id: 1}, projection: {a: 1}"))
                .isEqualTo(expected("{_id: 1}"));
        assertThat(scene.call(FIND, "c", "filter: {a: 1, b: 1}")
                        .rows()
                        .getFirst()
                        .asDocument()
                        .keySet())
                .containsExactly("_id", "b", "a");
    }

    @Test
    void aPartialIndexDoesNotTakeAMissingFieldForNull() {
        scene.expose("c", open("email", "note"), "{email: 'me'}");
        scene.collection("c")
                .createIndex(
                        BsonDocument.parse("{email: 1, note: 1}"),
                        new IndexOptions().partialFilterExpression(BsonDocument.parse("{email: {$gt: ''}}")));

        assertThat(scene.aggregate("c", "{$match: {email: 'me'}}", "{$group: {_id: {$type: '$note'}}}"))
                .isEqualTo(expected("{_id: 'missing'}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", sort: {at: 1}"})
    void aSecondTestOnAHiddenArrayRanksNothing(String sort) {
        String scope = ", requiredFilter: {$and: [{groups: 'staff'}, {groups: {$in: ['eng', 'hr']}}]}";
        List<String> teams = List.of(", 'eng'", ", 'hr'");
        scene.expose(
                        "c",
                        open("_id", "at") + scope,
                        200,
                        i -> "{_id: %d, at: %1$d, groups: ['staff'%s]}".formatted(i, i < 4 ? teams.get(i % 2) : ""))
                .index("c", "{groups: 1, at: 1}");

        assertThat(scene.rows(FIND, "c", "projection: {_id: 1}" + sort))
                .isEqualTo(expected("{_id: 0}", "{_id: 1}", "{_id: 2}", "{_id: 3}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{$in: [[1], [2], [null]]}", "{$lt: [5]}", "{$gte: []}"})
    void anArrayToCompareWithLetsNoHiddenElementRank(String test) {
        scene.expose("c", open("_id", "it.k"), "{_id: 1, it: [{k: [1]}]}", "{_id: 2, it: ['secret', {k: [2]}]}")
                .index("c", "{'it.k': 1}");

        assertThat(scene.rows(FIND, "c", "filter: {'it.k': " + test + "}, projection: {_id: 1}"))
                .isEqualTo(expected("{_id: 1}", "{_id: 2}"));
    }

    @Test
    void aLaterFilterLetsNoHiddenElementRank() {
        scene.expose(
                        "c",
                        open("_id", "it.k"),
                        60,
                        i -> "{_id: %d, it: [%s{k: %d}]}".formatted(i, i == 59 ? "'secret', " : "", i + 1))
                .index("c", "{'it.k': 1}");

        assertThat(scene.aggregate(
                        "c",
                        "{$match: {'it.k': {$gt: 0}}}",
                        "{$set: {'it.z': 1}}",
                        "{$match: {'it.k': {$not: {$lte: 58}}}}",
                        "{$group: {_id: null, ids: {$push: '$_id'}}}"))
                .isEqualTo(expected("{_id: null, ids: [58, 59]}"));
    }

    @Test
    void aFilterOnARenamedFieldDoesNotChooseTheRowThatAnErrorNames() {
        scene.expose(
                        "c",
                        ofAcme("b", "it"),
                        "{tenant: 'acme', b: 'x', it: [{k: 1}, {k: 200}]}",
                        "{tenant: 'acme', b: 'y', it: [{k: 2}, {k: 150}]}")
                .index("c", "{'it.k': 1}");
        IntStream.range(0, 50).forEach(_ -> scene.collection("c").insertOne(BsonDocument.parse("{it: [{k: 0}]}")));
        String stages = "{$match: {'it.k': {$lt: 10}}}, {$set: {z: '$it'}}, {$match: {'z.k': {$gt: 100}}}";

        assertThat(scene.call(Tool.AGGREGATE, "c", "pipeline: [" + stages + ", {$project: {n: {$toInt: '$b'}}}]")
                        .toString())
                .contains("'x'");
    }

    @Test
    void aCompoundWildcardIndexDoesNotTakeAMissingFieldForNull() {
        assumeTrue(Server.withAccounts().version() >= 7);
        scene.expose("c", ofAcme("m.x", "b"), "{tenant: 'acme', m: {x: 1}}")
                .index("c", "{tenant: 1, 'm.$**': 1, b: 1}");

        assertThat(scene.rows(FIND, "c", "filter: {'m.x': 1}")).isEqualTo(expected("{m: {x: 1}}"));
    }

    @Test
    void theChoiceOfIndexDoesNotChooseTheRowThatAnErrorNames() {
        scene.expose("c", ofAcme("a", "b"), "{tenant: 'acme', a: 2, b: 'x'}", "{tenant: 'acme', a: 1, b: 'y'}")
                .index("c", "{a: 1}")
                .index("c", "{tenant: 1}");
        IntStream.range(0, 5)
                .forEach(_ -> scene.collection("c").insertOne(BsonDocument.parse("{tenant: 'acme', a: 9}")));
        String failing = "filter: {a: {$in: [1, 2]}, $expr: {$toInt: '$b'}}";
        Reply before = scene.call(FIND, "c", failing);

        IntStream.range(0, 50).forEach(_ -> scene.collection("c").insertOne(BsonDocument.parse("{a: 1}")));

        assertThat(before.toString()).contains("Failed to parse number");
        assertThat(scene.call(FIND, "c", failing)).isEqualTo(before);
    }

    @Test
    void aSecondTestOnAnArrayLeavesASortWhole() {
        List<String> colours = List.of(", 'red'", ", 'blue'");
        scene.expose(
                        "c",
                        open("tags", "price"),
                        200,
                        i -> "{price: %d, tags: ['sale'%s]}".formatted(i, i < 3 ? colours.get(i % 2) : ""))
                .index("c", "{tags: 1, price: 1}");
        String filter = "filter: {$and: [{tags: 'sale'}, {tags: {$in: ['red', 'blue']}}]}";

        assertThat(scene.rows(FIND, "c", filter + ", sort: {price: 1}, projection: {price: 1}"))
                .isEqualTo(expected("{price: 0}", "{price: 1}", "{price: 2}"));
    }

    @Test
    void aSortBeneathAnArrayTakesEveryElement() {
        scene.expose(
                        "c",
                        open("_id", "attrs"),
                        "{_id: 1, attrs: [{k: 'size', v: 5}, {k: 'w', v: 1}]}",
                        "{_id: 2, attrs: [{k: 'size', v: 3}]}")
                .index("c", "{'attrs.k': 1, 'attrs.v': 1}");

        assertThat(scene.rows(FIND, "c", "filter: {'attrs.k': 'size'}, sort: {'attrs.v': 1}, projection: {_id: 1}"))
                .isEqualTo(expected("{_id: 1}", "{_id: 2}"));
    }

    @Test
    void pagesOfATimeSeriesHoldEachRowOnceWithoutItsTime() {
        scene.database().runCommand(BsonDocument.parse("{create: 'c', timeseries: {timeField: 'at'}}"));
        scene.expose("c", open("at", "n"));
        scene.collection("c")
                .insertMany(IntStream.range(0, 100)
                        .mapToObj(i -> BsonDocument.parse("{at: {$date: %d}, n: %d}".formatted(i * 1000, i * 37 % 100)))
                        .toList());

        assertThat(Answer.follow(0, 20, skip -> scene.call(FIND, "c", "projection: {n: 1}, limit: 10, skip: " + skip))
                        .rows())
                .hasSize(100)
                .doesNotHaveDuplicates();
    }

    @Test
    void theLeastValueOfATimeSeriesIsOneThatARowHolds() {
        scene.database().runCommand(BsonDocument.parse("{create: 'c', timeseries: {timeField: 'at', metaField: 'm'}}"));
        scene.expose("c", open("at", "m", "r"));
        List.of("[1, 9]", "[2, 3]", "[0, 4]")
                .forEach(range -> scene.collection("c")
                        .insertOne(BsonDocument.parse("{at: {$date: 0}, m: 1, r: " + range + "}")));

        assertThat(scene.aggregate("c", "{$group: {_id: '$m', r: {$min: '$r'}}}"))
                .isEqualTo(expected("{_id: 1, r: [0, 4]}"));
    }

    @Test
    void anErrorInAViewsOwnStageQuotesNothing() {
        scene.expose("base", open("_id"), "{tenant: 'ACME', raw: '12'}", "{_id: 2, tenant: 'other', raw: 'HIDDEN'}");
        scene.database()
                .runCommand(
                        BsonDocument.parse(
                                "{create: 'computed', viewOn: 'base', pipeline: [{$project: {tenant: {$toLower: '$tenant'}, n: {$toInt: '$raw'}}}]}"));
        scene.database()
                .runCommand(BsonDocument.parse("{create: 'plain', viewOn: 'base', pipeline: [{$project: {raw: 1}}]}"));
        scene.expose("computed", ofAcme("_id", "n")).expose("plain", open("raw"));

        assertThat(scene.call(FIND, "computed", "filter: {_id: 2}").toString())
                .contains("error 241")
                .doesNotContain("HIDDEN");
        assertThat(scene.call(FIND, "plain", "filter: {$expr: {$toInt: '$raw'}}")
                        .toString())
                .contains("Failed to parse number");
    }

    @Test
    void aHashedIndexServesAnEquality() {
        scene.expose("c", open("ref") + ", requireIndex: true", "{ref: 'r5'}").index("c", "{ref: 'hashed'}");

        assertThat(scene.rows(FIND, "c", "filter: {ref: 'r5'}")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{status: {$ne: 'done'}}", "{error: {$exists: true}}", "{email: 'e7', live: true}"})
    void anIndexOfTheScopeKeepsNoBetterOneFromAFilter(String filter) {
        String row = "{tenant: 'acme', email: 'e%d', live: true, %s}";
        scene.expose(
                        "c",
                        ofAcme("_id", "status", "error", "email", "live"),
                        ROWS,
                        i -> row.formatted(i, i % 500 == 0 ? "status: 'open', error: 1" : "status: 'done'"))
                .index("c", "{tenant: 1}")
                .index("c", "{tenant: 1, status: 1}");
        scene.collection("c").createIndex(BsonDocument.parse("{error: 1}"), new IndexOptions().sparse(true));
        scene.collection("c")
                .createIndex(
                        BsonDocument.parse("{email: 1}"),
                        new IndexOptions().partialFilterExpression(BsonDocument.parse("{live: true}")));

        assertThat(examined("filter: " + filter)).isLessThan(ROWS / 20);
    }

    private int examined(String arguments) {
        return scene.profile(() -> scene.call(FIND, "c", arguments + ", limit: 20")).stream()
                .mapToInt(operation ->
                        operation.getNumber("docsExamined", Bson.ZERO).intValue())
                .sum();
    }

    @Test
    void aSimpleWildcardIndexLeavesEveryNameToJoinBy() {
        scene.expose("c", open("k"), "{k: 1}", "{}").index("c", "{'$**': 1}");

        assertThat(scene.aggregate(
                        "c",
                        "{$lookup: {from: 'c', localField: 'k', foreignField: 'k', as: 'j'}}",
                        "{$project: {_id: 0, n: {$size: '$j'}}}"))
                .isEqualTo(expected("{n: 1}", "{n: 1}"));
    }

    @Test
    void noIndexChangesWhatMatchesAMissingValue() {
        scene.expose("c", open("items"), "{items: [{sku: 'a'}]}", "{items: [{qty: 1}]}", "{items: []}");
        List<String> filters = List.of("{'items.0.sku': null}", "{'items.sku': {$gte: {$minKey: 1}}}");
        List<Integer> scanned =
                filters.stream().map(filter -> scene.count("c", filter)).toList();

        scene.index("c", "{'items.0.sku': 1}").index("c", "{'items.sku': 1}");

        assertThat(filters).map(filter -> scene.count("c", filter)).isEqualTo(scanned);
    }
}

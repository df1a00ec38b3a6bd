package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.COUNT;
import static dev.porthole.command.Tool.DISTINCT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CollationStrength;
import com.mongodb.client.model.CreateCollectionOptions;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

/** The ways in which MongoDB is known to let hidden data change an answer. */
class LeakTrapTest extends SceneTestBase {
    private static final String THROWS_ON_TEXT = "{$or: [{$expr: {$gt: [{$toInt: '$seq'}, 1]}}, {seq: 'none'}]}";
    private static final String[] ORDERS = {
        "{_id: 1, tenant: 'other', seq: 'HIDDEN-seq'}",
        "{_id: 2, tenant: 'acme', seq: '1'}",
        "{_id: 3, tenant: 'acme', seq: '2'}"
    };

    @Test
    void anExpressionNeverRunsOnAnotherTenantsDocument() {
        // MongoDB runs an $or ahead of a negation, whatever their order in the query.
        scene.expose("orders", open("seq") + ", requiredFilter: {tenant: {$ne: 'other'}}", ORDERS);

        assertThat(scene.rows(FIND, "orders", "filter: " + THROWS_ON_TEXT)).isEqualTo(expected("{seq: '2'}"));
        assertThat(scene.aggregate("orders", "{$match: " + THROWS_ON_TEXT + "}"))
                .isEqualTo(expected("{seq: '2'}"));
        assertThat(scene.rows(DISTINCT, "orders", "field: 'seq', filter: " + THROWS_ON_TEXT))
                .isEqualTo(expected("'2'"));
        assertThat(scene.count("orders", THROWS_ON_TEXT)).isOne();
    }

    @Test
    void norDoesItInAJoinOrAfterOne() {
        scene.expose("orders", open("seq") + ", requiredFilter: {tenant: {$ne: 'other'}}", ORDERS);
        scene.expose("shops", open("_id"), "{_id: 1}");
        String inner = "pipeline: [{$match: " + THROWS_ON_TEXT + "}]";

        assertThat(scene.aggregate("shops", "{$lookup: {from: 'orders', " + inner + ", as: 'o'}}"))
                .isEqualTo(expected("{_id: 1, o: [{seq: '2'}]}"));
        assertThat(scene.aggregate("shops", "{$unionWith: {coll: 'orders', " + inner + "}}"))
                .containsExactlyInAnyOrderElementsOf(expected("{_id: 1}", "{seq: '2'}"));
        assertThat(scene.aggregate("shops", "{$unionWith: 'orders'}", "{$match: " + THROWS_ON_TEXT + "}"))
                .isEqualTo(expected("{seq: '2'}"));
        assertThat(scene.aggregate(
                        "shops",
                        "{$lookup: {from: 'orders', pipeline: [], as: 'o'}}",
                        "{$unwind: '$o'}",
                        "{$match: " + THROWS_ON_TEXT.replace("$seq", "$o.seq").replace("seq:", "'o.seq':") + "}"))
                .isEqualTo(expected("{_id: 1, o: {seq: '2'}}"));
    }

    @Test
    void norDoesItOnAView() {
        scene.expose("orders", open("seq"), ORDERS);
        scene.database().createView("recent", "orders", List.of(BsonDocument.parse("{$match: {_id: {$gt: 0}}}")));
        scene.expose("recent", open("seq") + ", requiredFilter: {tenant: {$ne: 'other'}}");

        assertThat(scene.rows(FIND, "recent", "filter: " + THROWS_ON_TEXT)).isEqualTo(expected("{seq: '2'}"));
    }

    @Test
    void aBacktrackingPatternNeverMeetsAnotherTenantsValue() {
        scene.expose("orders", open("seq") + ", requiredFilter: {tenant: {$ne: 'other'}}", ORDERS);

        // Time cannot be asserted, so the test reads where the pattern stands in what is sent.
        String sent = scene.explain(FIND, "orders", "filter: {seq: {$regex: '^(a+)+$'}}")
                .toJson();

        assertThat(sent).containsSubsequence("other", "9007199254740992", "(a+)+");
        assertThat(sent.substring(0, sent.indexOf("9007199254740992"))).doesNotContain("(a+)+");
    }

    @Test
    void aJoinCannotRebindTheDocumentThatAScopeReads() {
        scene.expose("orders", open("seq") + ", requiredFilter: {$expr: {$eq: ['$tenant', 'acme']}}", ORDERS);

        Reply reply = scene.call(
                AGGREGATE,
                "orders",
                "pipeline: [{$lookup: {from: 'orders', let: {CURRENT: {tenant: 'acme'}}, pipeline: [], as: 'all'}}]");

        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).contains("CURRENT");
    }

    @Test
    void aJoinNeverReadsAScopeUnderAnotherCollectionsCollation() {
        Collation anyCase = Collation.builder()
                .locale("en")
                .collationStrength(CollationStrength.SECONDARY)
                .build();
        scene.database().createCollection("shops", new CreateCollectionOptions().collation(anyCase));
        scene.collection("shops").insertOne(BsonDocument.parse("{_id: 1}"));
        scene.expose("shops", open("_id"));
        scene.expose("orders", ofAcme("seq"), "{tenant: 'ACME', seq: 'HIDDEN-seq'}", "{tenant: 'acme', seq: '1'}");

        for (String join : List.of("{$lookup: {from: 'orders', pipeline: [], as: 'o'}}", "{$unionWith: 'orders'}")) {
            Reply reply = scene.call(AGGREGATE, "shops", "pipeline: [{$facet: {all: [" + join + "]}}]");

            assertThat(reply.status()).isEqualTo(Reply.REFUSED);
            assertThat(reply.text()).containsIgnoringCase("collation");
        }
    }

    @Test
    void aProjectionThatNamesNoFieldShowsOnlyTheReadableOnes() {
        scene.expose("orders", open("_id", "seq"), "{_id: 1, seq: '1', note: 'HIDDEN-note'}");
        scene.expose("ids", open("_id"), "{_id: 1, note: 'HIDDEN-note'}");

        assertThat(scene.rows(FIND, "orders", "projection: {}")).isEqualTo(expected("{_id: 1, seq: '1'}"));
        assertThat(scene.rows(FIND, "orders", "projection: {_id: 0}")).isEqualTo(expected("{seq: '1'}"));
        assertThat(scene.aggregate("orders", "{$project: {_id: 0}}")).isEqualTo(expected("{seq: '1'}"));
        assertThat(scene.rows(FIND, "ids", "projection: {_id: 0}")).isEqualTo(expected("{}"));
    }

    @Test
    void indexKeysCannotBeAskedFor() {
        scene.expose("orders", open("seq"), "{seq: '1', note: 'HIDDEN-note'}").index("orders", "{seq: 1, note: 1}");
        String keys = "{keys: {$meta: 'indexKey'}}";

        assertThat(List.of(
                        scene.call(FIND, "orders", "filter: {seq: '1'}, projection: " + keys),
                        scene.call(AGGREGATE, "orders", "pipeline: [{$match: {seq: '1'}}, {$project: " + keys + "}]")))
                .allMatch(reply -> reply.is(Reply.REFUSED) && reply.text().contains("$meta"));
    }

    @Test
    void aFieldNamedWithoutAPathIsAsHiddenAsAnyOther() {
        scene.expose("parts", open("k"), "{k: 1, cost: 5}");

        assertRefusedOrNone(scene.call(COUNT, "parts", "filter: {$expr: {$eq: [{$getField: 'cost'}, 5]}}"));
        assertRefusedOrNone(scene.call(COUNT, "parts", "filter: {$jsonSchema: {required: ['cost']}}"));
        assertRefusedOrNone(scene.call(COUNT, "parts", "filter: {$jsonSchema: {minProperties: 2}}"));
        for (String restriction :
                List.of("{cost: 5}", "{$jsonSchema: {minProperties: 2}}", "{$expr: {$getField: 'cost'}}")) {
            assertRefusedOrNone(scene.call(
                    AGGREGATE,
                    "parts",
                    "pipeline: [{$graphLookup: {from: 'parts', startWith: 1, connectFromField: 'k', connectToField: 'k',"
                            + " restrictSearchWithMatch: " + restriction + ", as: 'found'}}, {$unwind: '$found'}]"));
        }
    }

    private static void assertRefusedOrNone(Reply reply) {
        if (!reply.is(Reply.REFUSED)) {
            assertThat(Canonical.TWINS.of(reply.rows())).isIn(List.of(), List.of("0"));
        }
    }

    @Test
    void aPartlyReadableParentHasOnlyItsReadableChildren() {
        scene.expose("shops", open("address.city"), "{address: {city: 'Lyon', street: 'HIDDEN-street'}}");

        assertThat(scene.count("shops", "{$expr: {$eq: ['$address', {city: 'Lyon'}]}}"))
                .isOne();
        assertThat(scene.aggregate("shops", "{$project: {size: {$bsonSize: '$address'}}}"))
                .isEqualTo(expected("{size: 20}"));
        assertThat(scene.call(
                                AGGREGATE,
                                "shops",
                                "pipeline: [{$lookup: {from: 'shops', localField: 'address', foreignField: 'address', as: 'o'}}]")
                        .status())
                .isEqualTo(Reply.REFUSED);
    }

    @Test
    void positionsUnderAPartlyReadableParentAreThoseOfTheVisibleValue() {
        scene.expose(
                "orders",
                open("k", "items.sku"),
                "{k: 1, items: {'0': {sku: 'a'}}}",
                "{k: 2, items: ['HIDDEN-scalar', {sku: 'a'}]}");

        assertThat(scene.rows(FIND, "orders", "filter: {'items.0.sku': 'a'}, projection: {k: 1}"))
                .isEqualTo(expected("{k: 2}"));
        assertThat(scene.rows(FIND, "orders", "filter: {k: 2}, projection: {k: 1, items: {$slice: 1}}"))
                .isEqualTo(expected("{k: 2, items: [{sku: 'a'}]}"));
    }

    @Test
    void aHiddenScalarInAnArrayDoesNotMoveItsRowInASort() {
        scene.expose(
                "orders",
                open("k", "items.sku"),
                "{k: 1, items: [{sku: 'a'}]}",
                "{k: 2, items: ['HIDDEN-scalar', {sku: 'b'}]}");

        assertThat(scene.rows(FIND, "orders", "sort: {'items.sku': 1}, projection: {k: 1}"))
                .isEqualTo(expected("{k: 1}", "{k: 2}"));
    }

    @Test
    void anErrorNamesNeitherTheScopeNorAServer() {
        scene.expose("orders", ofAcme("seq", "spot"), "{tenant: 'acme', seq: 'x', spot: [1, 2]}");

        assertThat(List.of(
                        scene.call(FIND, "orders", "filter: {spot: {$near: [1, 2]}}"),
                        scene.call(FIND, "orders", "filter: {seq: {$regex: '('}}"),
                        scene.call(COUNT, "orders", "filter: {spot: {$geoWithin: {$box: [[0, 0]]}}}"),
                        scene.call(AGGREGATE, "orders", "pipeline: [{$project: {n: {$toInt: '$seq'}}}]")))
                .allSatisfy(reply -> {
                    assertThat(reply.status()).isIn(Reply.REFUSED, Reply.REJECTED);
                    assertThat(reply.text())
                            .doesNotContain("acme", "tenant", "127.0.0.1", "localhost", "shard0", "shard1");
                });
    }

    @Test
    void rowsAreNotRankedByAHiddenKeyOfAnIndex() {
        for (int sign : List.of(1, -1)) {
            String name = sign > 0 ? "rising" : "falling";
            scene.expose(
                    name,
                    open("k", "code"),
                    9,
                    i -> "{_id: %d, k: %d, code: 'C', margin: %d}".formatted(i, i, sign * i));
            scene.index(name, "{code: 1, margin: 1}");
        }
        String match = "{$match: {code: 'C'}}";

        for (String arguments : List.of("filter: {code: 'C'}, limit: 3", "sort: {code: 1}, limit: 3")) {
            assertThat(scene.rows(FIND, "rising", arguments))
                    .hasSize(3)
                    .isEqualTo(scene.rows(FIND, "falling", arguments));
        }
        for (String stage :
                List.of("{$limit: 3}", "{$group: {_id: null, first: {$first: '$k'}, all: {$push: '$k'}}}")) {
            assertThat(scene.aggregate("rising", match, stage)).isEqualTo(scene.aggregate("falling", match, stage));
        }
        String join = "{$lookup: {from: 'FROM', localField: 'code', foreignField: 'code', as: 'all'}}";
        assertThat(scene.aggregate("rising", join.replace("FROM", "rising")))
                .isEqualTo(scene.aggregate("rising", join.replace("FROM", "falling")));
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.COUNT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.mongodb.client.model.IndexOptions;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The roundabout ways in which an index with a hidden key could show its order. Here it is the reverse of _id's. */
class HiddenOrderTest extends SceneTestBase {
    private static final int ORDERS = 60;

    @BeforeEach
    void load() {
        scene.expose(
                        "orders",
                        ofAcme("code", "number"),
                        ORDERS,
                        i -> "{_id: %d, tenant: 'acme', code: 'C', number: 'N%02d', margin: %d}".formatted(i, i, -i))
                .index("orders", "{code: 1, margin: 1}");
    }

    @Test
    void aJoinThatFailsOnItsVariableFailsOnTheFirstRow() {
        Reply reply = scene.call(AGGREGATE, "orders", """
                pipeline: [{$match: {code: 'C'}}, {$lookup: {from: 'orders', let: {k: '$number'}, as: 'o',
                  pipeline: [{$match: {$expr: {$eq: ['$code', {$toObjectId: '$$k'}]}}}]}}, {$unwind: '$o'}, {$count: 'n'}]""");

        assertThat(reply.text()).contains("N00");
    }

    @Test
    void rowsThatTieButLookDifferentKeepNoHiddenRank() {
        String marked = "{$cond: [{$eq: ['$number', 'N00']}, {$numberDecimal: '1.0'}, {$numberDecimal: '1.00'}]}";
        String pipeline =
                "pipeline: [{$match: {code: 'C'}}, {$project: {x: " + marked + "}}, {$sort: {x: 1}}], limit: 100";
        String ranked = scene.call(AGGREGATE, "orders", pipeline).text();

        scene.collection("orders")
                .updateMany(new BsonDocument(), List.of(BsonDocument.parse("{$set: {margin: '$_id'}}")));

        assertThat(scene.call(AGGREGATE, "orders", pipeline).text()).isEqualTo(ranked);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$add: [{$eq: [{$max: [1.5]}, '2026-01-01']}, 1]}",
                "{$toInt: {$cond: [true, 'x', 'y']}}",
                "{$toInt: {$let: {vars: {}, in: 'x'}}}",
                "{$size: '$$NOW'}"
            })
    void aFailingConstantThatMongoDbMayNotFoldNeverMeetsAHiddenRow(String constant) {
        scene.collection("orders").insertOne(BsonDocument.parse("{tenant: 'other', number: 'SECRET'}"));
        String probe = "filter: {$or: [{number: {$regex: '^%s'}, $expr: " + constant + "}, {code: 'none'}]}";

        assertThat(scene.call(COUNT, "orders", probe.formatted("SEC")))
                .isEqualTo(scene.call(COUNT, "orders", probe.formatted("XYZ")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$match: {$expr: {$cond: [true, {$eq: ['$code', 'C']}, false]}}}, {$limit: 1}",
                "{$match: {code: {$regex: '^C.*.*'}}}, {$limit: 1}",
                "{$match: {$jsonSchema: {properties: {code: {enum: ['C']}}, required: ['code']}}}, {$limit: 1}",
                "{$group: {_id: '$code', number: {$first: '$number'}}}"
            })
    void aJoinThatMongoDbCouldServeFromTheIndexStillStartsAtTheFirstRow(String stages) {
        scene.expose("orders", open("code", "number"));

        assertThat(scene.aggregate(
                        "orders",
                        "{$limit: 1}",
                        "{$lookup: {from: 'orders', as: 'o', pipeline: [" + stages + "]}}",
                        "{$project: {n: '$o.number'}}"))
                .isEqualTo(Scene.expected("{n: ['N00']}"));
    }

    @Test
    void aGraphLookupThatFindsMoreForItsFirstRowStartsAtTheFirstRow() {
        scene.expose("nodes", open("_id", "links"), "{_id: 6, links: [{}, {to: 1}]}", "{_id: 7, links: [{to: null}]}");

        assertThat(scene.aggregate(
                        "orders",
                        "{$match: {code: 'C'}}",
                        "{$graphLookup: {from: 'nodes', startWith: null, connectFromField: '_id', connectToField: 'links.to', as: 'o'}}",
                        "{$match: {'o._id': 6}}",
                        "{$group: {_id: null, least: {$min: '$number'}}}"))
                .isEqualTo(Scene.expected("{_id: null, least: 'N00'}"));
    }

    @Test
    void aScopeOnTwoFieldsOfOneArrayDoesNotFixBothKeys() {
        String row = "{_id: %d, acl: [{org: 'acme', role: 'read'}, {org: 'acme', role: '%s'}]}";
        scene.expose(
                        "files",
                        open("_id") + ", requiredFilter: {'acl.org': 'acme', 'acl.role': 'read'}",
                        row.formatted(1, "b"),
                        row.formatted(2, "a"))
                .index("files", "{'acl.org': 1, 'acl.role': 1}");

        assertThat(firstOfTwo("files", "{}")).contains("\"1.0\"");
    }

    @Test
    void aUniqueIndexUnderAnArrayDoesNotMakeOneRowOfTwo() {
        String row = "{_id: %d, acl: [{org: 'acme', role: '%2$s'}, {org: '%2$s', role: 'read'}]}";
        scene.expose(
                "files",
                open("_id") + ", requiredFilter: {'acl.org': 'acme', 'acl.role': 'read'}",
                row.formatted(1, "b"),
                row.formatted(2, "a"));
        scene.collection("files")
                .createIndex(BsonDocument.parse("{'acl.org': 1, 'acl.role': 1}"), new IndexOptions().unique(true));

        assertThat(scene.rows(FIND, "files", "limit: 1")).isEqualTo(Scene.expected("{_id: 1}"));
    }

    @Test
    void aHiddenElementOfAPartlyReadableArrayRanksNothing() {
        scene.expose(
                        "carts",
                        open("_id", "g", "items.qty"),
                        "{_id: 1, g: 1, items: [{qty: 3}]}",
                        "{_id: 2, g: 1, items: [{qty: 5}, 'hidden']}")
                .index("carts", "{g: 1, 'items.qty': 1}");

        assertThat(firstOfTwo("carts", "{g: 1}")).contains("\"1.0\"");
    }

    /** A group's key is spelt as its first row spelt it: 1.0 for the row with _id 1. */
    private String firstOfTwo(String collection, String filter) {
        String key = "{$cond: [{$eq: ['$_id', 1]}, {$numberDecimal: '1.0'}, {$numberDecimal: '1.00'}]}";
        return scene.call(AGGREGATE, collection, "pipeline: [{$match: " + filter + "}, {$group: {_id: " + key + "}}]")
                .text();
    }

    @Test
    void anAccumulatorSortsByTheElementsThatAreShown() {
        assumeTrue(server().version() >= 5.2, "$top needs MongoDB 5.2");
        scene.expose(
                "carts",
                ofAcme("_id", "kind", "items.sku"),
                "{tenant: 'acme', items: [{sku: 'A'}]}",
                "{tenant: 'acme', items: ['hidden', {sku: 'B'}]}");

        assertThat(
                        scene.aggregate(
                                "carts",
                                "{$sort: {kind: 1}}",
                                "{$group: {_id: '$kind', s: {$top: {sortBy: {'items.sku': 1, kind: 1, _id: 1}, output: '$items.sku'}}}}"))
                .isEqualTo(Scene.expected("{_id: null, s: ['A']}"));
    }

    @Test
    void aViewWhoseRowsHaveNoIdPagesThroughEachRowOnce() {
        scene.database()
                .createView("slim", "orders", List.of(BsonDocument.parse("{$project: {_id: 0, code: 1, number: 1}}")));
        scene.expose("slim", open("code", "number"));

        for (String arguments : List.of("filter: {code: 'C'}, limit: 7", "sort: {code: 1}, limit: 7")) {
            Answer all = scene.allPages(FIND, "slim", arguments);

            assertThat(all.rows()).hasSize(ORDERS).doesNotHaveDuplicates();
            assertThat(all.rows().get(0).toString()).contains("N00");
        }
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.PageLimits;
import dev.porthole.guard.Guard;
import dev.porthole.plan.Planner;
import dev.porthole.plan.ServerFacts;
import dev.porthole.policy.Role;
import dev.porthole.query.CheckedQuery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From MongoDB 9.0, null matches {@code items.sku} where {@code items} holds a scalar, which a policy may hide. */
class NullJoinTest extends SceneTestBase {
    private static final String WISHES = open("sku", "of");
    private static final String ORDERS = open("n", "items.sku");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sku     | {sku: null}                   | [3]
            sku     | {}                            | [3]
            sku     | {sku: [null, 'a']}            | [1, 3]
            of.sku  | {of: [{sku: 'b'}, {sku: null}]} | [2, 3]
            of.0    | {of: [[null, 'b'], 'a']}      | [2, 3]
            """)
    void aJoinKeepsOnlyTheRowsWhoseVisiblePartMatches(String localField, String document, String found) {
        scene.expose("wishes", WISHES, document);
        scene.expose(
                "orders",
                ORDERS,
                "{n: 1, items: ['HIDDEN', {sku: 'a'}]}",
                "{n: 2, items: ['HIDDEN', {sku: ['b']}]}",
                "{n: 3, items: [{}]}");
        BsonArray sent = commandOn(
                        29,
                        "{$lookup: {from: 'orders', localField: '" + localField
                                + "', foreignField: 'items.sku', as: 'j'}}, {$project: {found: '$j.n'}}")
                .getArray("pipeline");

        // On 9.0 the join's own test passes every one of these orders. Without that test, any version does the same.
        List<BsonDocument> asOnNine = sent.stream().map(BsonValue::asDocument).toList();
        asOnNine.forEach(stage -> stage.getDocument("$lookup", new BsonDocument())
                .keySet()
                .removeAll(List.of("localField", "foreignField")));

        assertThat(Canonical.TWINS.of(
                        scene.collection("wishes").aggregate(asOnNine).into(new ArrayList<BsonValue>())))
                .isEqualTo(expected("{found: " + found + "}"));
    }

    @Test
    void aGraphIsNotSearchedUnderAPartlyReadableParentOnceAnyMemberIsThatNew() {
        String search =
                "{$graphLookup: {from: 'orders', startWith: null, connectFromField: 'n', connectToField: 'items.sku', as: 'j'}}";

        assertThat(commandOn(28, search).toJson()).contains("$graphLookup");
        assertThatThrownBy(() -> commandOn(29, search)).hasMessageContaining("only partly readable");
    }

    /** The command for a replica set of 8.0 whose newest member has this version. */
    private static BsonDocument commandOn(int wireVersion, String stages) {
        Role role = Caller.roleOf(
                "{version: 1, databases: {d: {collections: {wishes: {" + WISHES + "}, orders: {" + ORDERS + "}}}}}",
                Map.of());
        CheckedQuery query = new Guard(new PageLimits(50, 200, 10_000))
                .check(
                        AGGREGATE,
                        Notation.tree("{database: 'd', collection: 'wishes', pipeline: [" + stages + "]}"),
                        role,
                        Map.of());
        Map<Namespace, CollectionFacts> facts = new HashMap<>();
        query.namespaces()
                .forEach(name -> facts.put(
                        name,
                        CollectionFacts.planned(
                                CollectionFacts.Kind.ORDINARY,
                                CollectionFacts.Ids.STORED,
                                List.of(),
                                new BsonDocument(),
                                false)));
        return Planner.optimised(query, new ServerFacts(new Deployment(false, true, 25, wireVersion), facts, 1000))
                .body();
    }
}

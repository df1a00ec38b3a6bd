package dev.porthole.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Tool;
import dev.porthole.ejson.Json;
import dev.porthole.guard.Guard;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import dev.porthole.query.CheckedQuery;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.bson.BsonDocument;

/** A policy and the facts of its collections, for tests that need no server. */
public final class ShopFixture {
    public static final Deployment PRIMARY = new Deployment(false, true, 25);

    private static final String POLICY = """
            {version: 1, databases: {shop: {collections: {
              orders: {allowedFields: ['total', 'status', 'at', 'items.sku', 'card'], masks: {'card.number': 'lastFour'},
                filterableFields: ['total', 'status', 'at', 'items.sku'], sortableFields: ['total', 'status', 'at'],
                fieldTypes: {_id: 'objectId'}, requiredFilter: {tenant: 'a'}},
              products: {allowedFields: ['_id', 'sku', 'price', 'kind'], masks: {price: 'lastFour'},
                filterableFields: ['_id', 'sku', 'kind'], sortableFields: ['sku', 'kind']},
              reviews: {allowedFields: ['text', 'stars'], filterableFields: ['stars'], sortableFields: ['stars']}}}}}""";

    private static final Map<String, List<String>> INDEXES = Map.of(
            "orders", List.of("{at: 1}", "{tenant: 1, status: 1}", "{total: 1, margin: 1}", "{'items.sku': 1}"),
            "products", List.of("{sku: 1}", "{kind: 1}", "{kind: 1, sku: 1, rank: 1}"),
            "reviews", List.of("{stars: 1}"));

    public static final Role ROLE = Proxy.readPolicy(
                    BsonDocument.parse(POLICY).toJson().getBytes(UTF_8), Set.of("shop"))
            .roleFor(Map.of())
            .orElseThrow();

    private ShopFixture() {}

    public static CollectionFacts factsOf(Namespace namespace) {
        List<BsonDocument> listed = new ArrayList<>(List.of(BsonDocument.parse("{name: '_id_', key: {_id: 1}}")));
        INDEXES.get(namespace.collection()).forEach(keys -> listed.add(BsonDocument.parse("{key: " + keys + "}")));
        return CollectionFacts.listed(listed, new BsonDocument());
    }

    public static CollectionView view(String collection) {
        return new CollectionView(ROLE.collections().get(new Namespace("shop", collection)));
    }

    static ServerFacts facts(Deployment deployment) {
        return new ServerFacts(
                deployment,
                ROLE.collections().keySet().stream().collect(Collectors.toMap(name -> name, ShopFixture::factsOf)),
                1000);
    }

    /** @param call a tool, a collection and the other arguments, as {@code find orders limit: 5} */
    static CheckedQuery check(String call) {
        String[] parts = (call + " ").split(" ", 3);
        BsonDocument arguments = BsonDocument.parse("{" + parts[2] + "}")
                .append("database", Bson.text("shop"))
                .append("collection", Bson.text(parts[1]));
        @SuppressWarnings("unchecked")
        Map<String, ?> tree = (Map<String, ?>) Json.parse(arguments.toJson());
        return new Guard(new PageLimits(50, 200, 100_000))
                .check(Tool.valueOf(parts[0].toUpperCase(Locale.ROOT)), tree, ROLE, Map.of());
    }
}

package dev.porthole.demo.bench.loads;

import dev.porthole.demo.client.Reply;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Policies for the benchmark's collections. */
public final class Policies {
    public static final int SMALL = 4;

    private Policies() {}

    /** Four collections and any others that the loads read, padded to {@code size} with more like the orders. */
    public static String plain(List<Load> loads, int size) {
        return file(collections(loads, size));
    }

    /** The same, with the customers masked and the quotes scoped by a claim. */
    public static String withMasksAndClaims(List<Load> loads, int size) {
        ObjectNode collections = collections(loads, size);
        collections.withObject("/customers/masks").put("email", "emailDomain").put("card", "lastFour");
        collections.withObject("/quotes/requiredFilter").putObject("tenant").put("$claim", "org");
        return file(collections);
    }

    private static ObjectNode collections(List<Load> loads, int size) {
        Set<BenchCollection> exposed = EnumSet.of(
                BenchCollection.ORDERS, BenchCollection.PRODUCTS, BenchCollection.CUSTOMERS, BenchCollection.QUOTES);
        loads.forEach(load -> exposed.addAll(load.collections()));
        ObjectNode collections = JsonNodeFactory.instance.objectNode();
        for (int n = exposed.size(); n < size; n++) {
            collections.set("branch" + n, rules(BenchCollection.ORDERS));
        }
        exposed.forEach(collection -> collections.set(collection.title(), rules(collection)));
        return collections;
    }

    private static ObjectNode rules(BenchCollection collection) {
        ObjectNode rules = JsonNodeFactory.instance.objectNode();
        for (String list : List.of("allowedFields", "filterableFields", "sortableFields")) {
            collection.visible().forEach(rules.putArray(list)::add);
        }
        if (!collection.scope().isEmpty()) {
            rules.set("requiredFilter", Reply.parse("{" + collection.scope() + "}"));
        }
        return rules;
    }

    private static String file(ObjectNode collections) {
        ObjectNode file = JsonNodeFactory.instance.objectNode().put("version", 1);
        file.putObject("databases").putObject(BenchCollection.DATABASE).set("collections", collections);
        return file.toString();
    }
}

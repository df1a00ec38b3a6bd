package dev.porthole.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.porthole.command.Namespace;
import dev.porthole.ejson.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Policies for tests, written with single quotes. */
final class Policies {
    static final Namespace ORDERS = new Namespace("shop", "orders");

    private Policies() {}

    static Policy parse(String text) {
        return Policy.parse(text.replace('\'', '"').getBytes(UTF_8), Set.of("shop"), (filter, at) -> {});
    }

    static String databases(String orders) {
        return "'databases': {'shop': {'collections': {'orders': {" + orders + "}}}}";
    }

    static String withOrders(String orders) {
        return "{'version': 1, " + databases(orders) + "}";
    }

    static CollectionRules orders(String orders) {
        return parse(withOrders(orders)).ceiling().collections().get(ORDERS);
    }

    /** Each as "path: reason", with the path's way to the collection left out. */
    static List<String> mistakes(String text) {
        PolicyException failure = catchThrowableOfType(PolicyException.class, () -> parse(text));
        return failure == null
                ? List.of()
                : failure.mistakes().stream()
                        .map(mistake -> mistake.toString().replace("databases.shop.collections.orders.", ""))
                        .toList();
    }

    @SuppressWarnings("unchecked")
    static Map<String, ?> claims(String json) {
        return (Map<String, ?>) Json.parse(json.replace('\'', '"'));
    }
}

package dev.porthole.demo.bench.loads;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The benchmark's collections: what a policy shows of each, and its indexes. */
public enum BenchCollection {
    ORDERS(Fields.ORDER, "{number: 1}", "{customerCode: 1, placedAt: 1}"),
    PRODUCTS("sku name price", "{sku: 1}"),
    CUSTOMERS("code name region email card", "{code: 1}", "{region: 1, code: 1}"),
    /** Orders again, scoped by the caller's claim. */
    QUOTES(Fields.ORDER, "{number: 1}"),
    /** A million orders. */
    ARCHIVE(Fields.ORDER, "{number: 1}", "{customerCode: 1, placedAt: 1}"),
    WIDE("code batch " + Fields.WIDE, "{batch: 1, code: 1}"),
    DEEP("code batch tree", "{batch: 1, code: 1}");

    public static final String DATABASE = "bench";
    public static final String TENANT = "acme";

    static final int WIDE_VISIBLE = 200;

    private static final class Fields {
        static final String ORDER =
                "_id number customerCode status placedAt total topSku shipping items.sku items.quantity items.price";
        static final String WIDE =
                IntStream.range(0, WIDE_VISIBLE).mapToObj(n -> "f" + n).collect(joining(" "));
    }

    private final String visible;
    private final String indexes;

    BenchCollection(String visible, String... indexes) {
        this.visible = visible;
        this.indexes = String.join(";", indexes);
    }

    public String title() {
        return name().toLowerCase(Locale.ROOT);
    }

    List<String> visible() {
        return List.of(visible.split(" "));
    }

    List<String> indexes() {
        return List.of(indexes.split(";"));
    }

    /** The scope's conditions, to go inside a filter's braces. */
    String scope() {
        return this == PRODUCTS ? "" : "tenant: '" + TENANT + "', deleted: {$ne: true}";
    }

    /** The projection of all that is visible. */
    String projection() {
        return projectionOf(visible());
    }

    static String projectionOf(List<String> fields) {
        return Stream.concat(
                        fields.contains("_id") ? Stream.empty() : Stream.of("_id: 0"),
                        fields.stream().map(field -> "'" + field + "': 1"))
                .collect(joining(", ", "{", "}"));
    }
}

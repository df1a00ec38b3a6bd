package dev.porthole.demo.tour;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Indexes;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Project;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;

/** The demo's data, the same on every load. Every text that the policy hides holds the word {@link #SECRET}. */
public final class Shop {
    public static final String DATABASE = "shop";
    public static final String READER = "porthole";
    public static final String SECRET = "SECRET";

    private record Company(String code, String name, String segment, String city, String country) {}

    private record Product(String sku, String name, String category, int cents) {}

    private static final List<Company> COMPANIES = List.of(
            new Company("ALDER", "Alder Freight", "enterprise", "Rotterdam", "NL"),
            new Company("BASALT", "Basalt Marine", "enterprise", "Bergen", "NO"),
            new Company("CORAL", "Coral Ferries", "midsize", "Genoa", "IT"),
            new Company("DUNE", "Dune Sailing School", "small", "Brest", "FR"),
            new Company("EMBER", "Ember Shipyard", "midsize", "Gdańsk", "PL"));

    private static final List<Product> PRODUCTS = List.of(
            new Product("ANC-20", "Anchor, 20 kg", "deck", 28900),
            new Product("ROP-50", "Mooring rope, 50 m", "deck", 7450),
            new Product("FEN-06", "Fender", "deck", 2531),
            new Product("CMP-01", "Compass", "navigation", 15999),
            new Product("RAD-02", "VHF radio", "navigation", 21900),
            new Product("LMP-12", "Masthead lamp", "navigation", 4875),
            new Product("VST-01", "Life vest", "safety", 6420),
            new Product("PMP-24", "Bilge pump", "safety", 11260));

    private static final List<String> STATUSES =
            List.of("paid", "shipped", "paid", "pending", "shipped", "paid", "cancelled");
    private static final Instant OPENING = Instant.parse("2026-01-05T09:00:00Z");

    private Shop() {}

    public static Path policy() {
        return Project.root().resolve("demo/policy.json");
    }

    /** Loads the data, and returns the connection string of a new user who can only read it. */
    public static String open(LocalMongo mongo) {
        load(mongo.client());
        return mongo.createReader(READER, DATABASE);
    }

    /** Replaces the database. */
    public static void load(MongoClient client) {
        MongoDatabase shop = client.getDatabase(DATABASE);
        shop.drop();
        fill(shop, "customers", COMPANIES.size(), Shop::customer, "code");
        fill(shop, "products", PRODUCTS.size(), Shop::product, "sku");
        fill(shop, "orders", 120, Shop::order, "number");
        fill(shop, "invoices", 48, Shop::invoice, "orderNumber");
        shop.getCollection("orders").createIndex(Indexes.ascending("customerCode", "placedAt"));
    }

    private static void fill(MongoDatabase shop, String name, int size, IntFunction<Document> row, String key) {
        shop.getCollection(name)
                .insertMany(IntStream.range(0, size)
                        .mapToObj(n -> row.apply(n)
                                .append("_id", new ObjectId("695b7d90%08x%08x".formatted(name.hashCode(), n))))
                        .toList());
        shop.getCollection(name).createIndex(Indexes.ascending(key));
    }

    private static Document customer(int n) {
        Company company = COMPANIES.get(n);
        return new Document("code", company.code())
                .append("name", company.name())
                .append("segment", company.segment())
                .append(
                        "address",
                        new Document("street", SECRET + " Quay " + (n + 1))
                                .append("city", company.city())
                                .append("country", company.country()))
                .append("iban", SECRET + "-" + company.country() + "00-" + (4100 + n))
                .append("creditLimit", euros(2_000_000L * (n + 1)));
    }

    private static Document product(int n) {
        Product product = PRODUCTS.get(n);
        return new Document("sku", product.sku())
                .append("name", product.name())
                .append("category", product.category())
                .append("price", euros(product.cents()))
                .append("cost", euros(cost(product)))
                .append("supplier", SECRET + "-SUPPLIER-" + (n % 3));
    }

    private static Document order(int n) {
        List<Document> items = new ArrayList<>();
        long total = 0;
        long margin = 0;
        for (int line = 0; line <= n % 3; line++) {
            Product product = PRODUCTS.get((n * 5 + line * 3) % PRODUCTS.size());
            int quantity = 1 + (n + line * 4) % 11;
            items.add(new Document("sku", product.sku())
                    .append("quantity", quantity)
                    .append("price", euros(product.cents()))
                    .append("cost", euros(cost(product))));
            total += (long) quantity * product.cents();
            margin += quantity * (product.cents() - cost(product));
        }
        Document order = new Document("number", number("ORD", n))
                .append("customerCode", COMPANIES.get(n % COMPANIES.size()).code())
                .append("status", STATUSES.get(n % STATUSES.size()))
                .append("placedAt", placedAt(n))
                .append("items", items)
                .append("total", euros(total))
                .append("margin", euros(margin))
                .append("internalNote", SECRET + " discount code D" + (n % 9));
        // The twelve oldest orders predate the field, as happens in any collection that has lived a while.
        return n < 12 ? order : order.append("deleted", n % 16 == 15);
    }

    private static Document invoice(int n) {
        int orderIndex = n * 2;
        Document order = order(orderIndex);
        return new Document("number", number("INV", n))
                .append("orderNumber", order.get("number"))
                .append("issuedAt", placedAt(orderIndex).plus(Duration.ofDays(3)))
                .append("amount", order.get("total"))
                .append("paid", n % 4 != 3)
                .append("disputed", n % 8 == 7)
                .append("bankReference", SECRET + "-REF-" + (9000 + n));
    }

    private static String number(String prefix, int n) {
        return String.format(Locale.ROOT, "%s-2026-%04d", prefix, n + 1);
    }

    private static Instant placedAt(int n) {
        return OPENING.plus(Duration.ofHours(41L * n));
    }

    private static long cost(Product product) {
        return product.cents() * 6L / 10;
    }

    private static BigDecimal euros(long cents) {
        return BigDecimal.valueOf(cents, 2);
    }
}

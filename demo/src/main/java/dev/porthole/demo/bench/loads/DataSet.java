package dev.porthole.demo.bench.loads;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;

/** The benchmark's documents, drawn from a seed. About a tenth of each scoped collection is out of scope. */
public record DataSet(long seed, int archiveRows) {
    static final List<String> STATUSES = List.of("new", "paid", "packed", "shipped", "returned");
    static final List<String> CITIES = List.of("Bergen", "Brest", "Cádiz", "Gdańsk", "Genoa", "Kiel", "Porto", "Split");
    static final int PRODUCTS = 500;
    static final int REGIONS = 10;
    static final int BATCHES = 100;

    private static final Instant OPENING = Instant.parse("2025-01-01T00:00:00Z");
    private static final int ORDERS = 60_000;
    private static final int ORDERS_PER_CUSTOMER = 200;
    private static final int WIDE_FIELDS = 300;
    private static final int DEPTH = 30;
    private static final int INSERT_BATCH = 5000;

    void write(BenchCollection collection, MongoDatabase database) {
        MongoCollection<Document> target = database.getCollection(collection.title());
        Random random = new Random(seed * 31 + collection.title().hashCode());
        int size = size(collection);
        for (int start = 0; start < size; start += INSERT_BATCH) {
            target.insertMany(IntStream.range(start, Math.min(size, start + INSERT_BATCH))
                    .mapToObj(n -> document(collection, n, random))
                    .toList());
        }
        collection.indexes().forEach(index -> target.createIndex(Document.parse(index)));
    }

    /** The number of an order that is in scope. */
    String anyNumber(BenchCollection collection, Random random) {
        int n = random.nextInt(size(collection));
        return isForeign(n) || isDeleted(n) ? anyNumber(collection, random) : code("ORD", n);
    }

    String anyCustomer(BenchCollection collection, Random random) {
        return code("CUS", random.nextInt(customers(collection)));
    }

    /** Codes sort as their numbers do. */
    static String code(String prefix, int n) {
        return prefix + "-" + Integer.toString(100_000_000 + n).substring(1);
    }

    static Instant placedAt(int n) {
        return OPENING.plusSeconds(60L * n);
    }

    int size(BenchCollection collection) {
        return switch (collection) {
            case ORDERS -> ORDERS;
            case PRODUCTS -> PRODUCTS;
            case CUSTOMERS -> ORDERS / ORDERS_PER_CUSTOMER;
            case QUOTES -> 10_000;
            case ARCHIVE -> archiveRows;
            case WIDE, DEEP -> BATCHES * 20;
        };
    }

    private int customers(BenchCollection collection) {
        return Math.max(1, size(collection) / ORDERS_PER_CUSTOMER);
    }

    private static boolean isForeign(int n) {
        return n % 11 == 10;
    }

    private static boolean isDeleted(int n) {
        return n % 53 == 52;
    }

    private Document document(BenchCollection collection, int n, Random random) {
        Document document = switch (collection) {
            case ORDERS, QUOTES, ARCHIVE -> order(n, code("CUS", n % customers(collection)), random);
            case PRODUCTS -> product(n, random);
            case CUSTOMERS -> customer(n, random);
            case WIDE -> wide(n, random);
            case DEEP -> batched(n).append("tree", tree(DEPTH, random));
        };
        return document.append(
                        "_id",
                        new ObjectId(ByteBuffer.allocate(12)
                                .putLong(OPENING.getEpochSecond() << 32)
                                .putInt(n)
                                .array()))
                .append("tenant", isForeign(n) ? "globex" : BenchCollection.TENANT)
                .append("deleted", isDeleted(n));
    }

    private static Document order(int n, String customer, Random random) {
        List<Document> items = new ArrayList<>();
        for (int line = random.nextInt(3); line >= 0; line--) {
            items.add(new Document("sku", code("SKU", random.nextInt(PRODUCTS)))
                    .append("quantity", 1 + random.nextInt(9))
                    .append("price", money(random))
                    .append("cost", money(random)));
        }
        return new Document("number", code("ORD", n))
                .append("customerCode", customer)
                .append("status", any(STATUSES, random))
                .append("placedAt", placedAt(n))
                .append("total", money(random))
                .append("topSku", items.get(0).get("sku"))
                .append("shipping", new Document("city", any(CITIES, random)).append("express", random.nextBoolean()))
                .append("items", items)
                .append("margin", money(random));
    }

    private static Document product(int n, Random random) {
        return new Document("sku", code("SKU", n))
                .append("name", "Part " + word(random))
                .append("price", money(random))
                .append("cost", money(random));
    }

    private static Document customer(int n, Random random) {
        String company = word(random);
        return new Document("code", code("CUS", n))
                .append("name", company + " Ltd")
                .append("region", code("REG", n % REGIONS))
                .append("email", "orders@" + company + ".example")
                .append("card", Long.toString(random.nextLong(1_000_000_000_000_000L, 9_000_000_000_000_000L)))
                .append("creditLimit", money(random));
    }

    private static Document batched(int n) {
        return new Document("code", code("DOC", n)).append("batch", code("BAT", n % BATCHES));
    }

    private static Document wide(int n, Random random) {
        Document document = batched(n);
        for (int field = 0; field < WIDE_FIELDS; field++) {
            document.append("f" + field, field % 2 == 0 ? word(random) : (Object) random.nextInt(100_000));
        }
        return document;
    }

    private static Document tree(int depth, Random random) {
        // Never a whole number, which JavaScript would hand back as an integer.
        Document node = new Document("name", word(random)).append("weight", random.nextInt(1000) + 0.25);
        if (depth > 1) {
            Document child = tree(depth - 1, random);
            node.append("parts", depth % 3 == 0 ? List.of(child) : child);
        }
        return node;
    }

    static <T> T any(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String word(Random random) {
        return Integer.toString(random.nextInt(Integer.MAX_VALUE), Character.MAX_RADIX);
    }

    private static BigDecimal money(Random random) {
        return BigDecimal.valueOf(100 + random.nextInt(100_000), 2);
    }
}

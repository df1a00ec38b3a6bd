package dev.porthole.promise;

import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;

/** A generated index. Many have a hidden key. */
record Index(String name, String keys, String option) {
    private static final List<String> FLAT = List.of("n", "word", "at", "k", "region", "card", "price");
    private static final List<String> ANY =
            List.of("n", "word", "at", "k", "nums", "items.sku", "address.city", "region", "card", "price");

    static List<Index> generate(Dice dice, Storage storage) {
        return IntStream.range(0, dice.below(6))
                .mapToObj(number -> generate(dice, storage, "index" + number))
                .toList();
    }

    private static Index generate(Dice dice, Storage storage, String name) {
        boolean isSeries = storage == Storage.TIME_SERIES;
        if (!isSeries && dice.percent(5)) {
            return new Index(name, "{'$**': 1}", "");
        } else if (!isSeries && dice.percent(5)) {
            return new Index(name, "{'items.sku': 1, 'items.qty': 1}", "");
        }
        String keys = dice.of(
                        "X",
                        "X, rank: 1",
                        "X, rank: -1",
                        "tenant: 1, X",
                        "tenant: 1, rank: 1",
                        "rank: 1, X",
                        "X, _id: 1")
                .replace("X", "'" + dice.pick(isSeries ? FLAT : ANY) + "': " + dice.of("1", "-1"));
        return new Index(name, "{" + keys + "}", dice.pick(storage.indexOptions()));
    }

    /** As {@code createIndexes} takes it, and {@code listIndexes} gives it. */
    BsonDocument specification() {
        String more = option.isEmpty()
                ? ""
                : option.equals("sparse") ? ", sparse: true" : ", partialFilterExpression: " + option;
        return BsonDocument.parse("{name: '" + name + "', key: " + keys + more + "}");
    }

    @Override
    public String toString() {
        return (keys + " " + option).strip();
    }
}

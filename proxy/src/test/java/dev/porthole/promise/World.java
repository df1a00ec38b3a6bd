package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import com.mongodb.MongoCommandException;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.IndexOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** One generated policy, with two twin databases that differ only in what it hides, and a mirror of the rest. */
final class World implements AutoCloseable {
    private static final List<String> INDEXED =
            List.of("n", "word", "at", "k", "nums", "items.sku", "address.city", "region", "card", "price");
    private static final List<Integer> INDEX_EXISTS = List.of(85, 86);

    final String first;
    final String second;
    final String mirror;

    /** Has no collection, so that what fails there fails whatever the data. */
    final String empty;

    private final Server server;
    private final Dice dice;
    private final WholePolicy policy;
    private final List<String> indexes = new ArrayList<>();

    World(Server server, long seed) {
        this.server = server;
        dice = new Dice(seed);
        String name = server.freshName();
        first = name + "_first";
        second = name + "_second";
        mirror = name + "_mirror";
        empty = name + "_empty";
        policy = WholePolicy.generate(dice);
        views().forEach(this::load);
    }

    List<View> views() {
        return policy.views();
    }

    String policy() {
        return policy.text(List.of(first, second, empty));
    }

    /** The rules and indexes of the collections that the text names. */
    String describe(String text) {
        return policy.collections().stream()
                .filter(rules -> text.contains("'" + rules.view().name() + "'"))
                .map(rules -> rules.view().name() + ": " + rules.ceiling() + " narrowed by " + rules.narrowing()
                        + " indexes " + indexes.get(policy.collections().indexOf(rules)))
                .collect(joining("\n           "));
    }

    private void load(View view) {
        List<Integer> ids =
                dice.shuffled(IntStream.range(0, 6 + dice.below(10)).boxed().toList());
        List<Integer> keys = dice.shuffled(ids);
        List<BsonDocument> originals = new ArrayList<>();
        for (int id : ids) {
            BsonDocument document = new BsonDocument("_id", new BsonInt32(id));
            document.putAll(Schema.document(dice, keys.get(id), view.untidy()));
            view.scopes().forEach(scope -> document.put(scope.field(), Notation.value(dice.pick(scope.inside()))));
            originals.add(document);
        }
        List<Index> wanted =
                IntStream.range(0, dice.below(6)).mapToObj(this::index).toList();
        indexes.add(wanted.toString());
        String shardKey = dice.of("rank", "rank", "_id", "");
        boolean multikey = dice.percent(30);
        for (String twin : List.of(first, second)) {
            server.shard(twin, view.name(), shardKey);
            MongoCollection<BsonDocument> collection = server.collection(twin, view.name());
            wanted.forEach(index -> index.create(collection));
            collection.insertMany(new Twin(view, dice, twin.equals(second)).store(originals, multikey));
        }
        loadMirror(view, originals);
    }

    /** MongoDB adds an _id to what has none, so that a view drops it again. */
    private void loadMirror(View view, List<BsonDocument> originals) {
        server.collection(mirror, backing(view))
                .insertMany(originals.stream().map(view::show).toList());
        if (!view.isReadable("_id")) {
            database(mirror).createView(view.name(), backing(view), List.of(BsonDocument.parse("{$unset: '_id'}")));
        }
    }

    static String backing(View view) {
        return view.isReadable("_id") ? view.name() : view.name() + "_stored";
    }

    MongoDatabase database(String name) {
        return server.client().getDatabase(name);
    }

    private record Index(String name, String keys, String option) {
        void create(MongoCollection<BsonDocument> collection) {
            IndexOptions options = new IndexOptions().name(name).sparse(option.equals("sparse"));
            if (option.startsWith("{")) {
                options.partialFilterExpression(BsonDocument.parse(option));
            }
            try {
                collection.createIndex(BsonDocument.parse(keys), options);
            } catch (MongoCommandException e) {
                if (!INDEX_EXISTS.contains(e.getErrorCode())) {
                    throw e;
                }
            }
        }

        @Override
        public String toString() {
            return (keys + " " + option).strip();
        }
    }

    private Index index(int number) {
        if (dice.percent(5)) {
            return new Index("index" + number, "{'$**': 1}", "");
        }
        String keys = dice.of(
                        "X",
                        "X, rank: 1",
                        "X, rank: -1",
                        "tenant: 1, X",
                        "tenant: 1, rank: 1",
                        "rank: 1, X",
                        "X, _id: 1")
                .replace("X", "'" + dice.pick(INDEXED) + "': " + dice.of("1", "-1"));
        return new Index(
                "index" + number,
                "{" + keys + "}",
                dice.of("", "", "", "", "sparse", "{rank: {$gt: 500}}", "{n: {$gt: 1}}"));
    }

    @Override
    public void close() {
        List.of(first, second, mirror).forEach(name -> database(name).drop());
    }
}

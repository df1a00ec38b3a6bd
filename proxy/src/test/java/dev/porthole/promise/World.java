package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import com.mongodb.MongoCommandException;
import com.mongodb.client.MongoDatabase;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/** One generated policy, with two twin databases that differ only in what it hides, and a mirror of the rest. */
final class World implements AutoCloseable {

    /** The index exists, or is of a kind that a time series cannot have. */
    private static final List<Integer> INDEX_REFUSED = List.of(85, 86, 67, 72);

    private static final int SHUFFLES = 8;

    final String first;
    final String second;
    final String mirror;

    /** Has no collection, so that what fails there fails whatever the data. */
    final String empty;

    final Account account;

    private final Server server;
    private final Dice dice;
    private final WholePolicy policy;
    private final List<String> indexes = new ArrayList<>();

    private final Map<View, List<BsonDocument>> visible = new LinkedHashMap<>();

    World(Server server, long seed) {
        this.server = server;
        dice = new Dice(seed);
        String name = server.freshName();
        first = name + "_first";
        second = name + "_second";
        mirror = name + "_mirror";
        empty = name + "_empty";
        policy = WholePolicy.generate(dice, server.version());
        account = dice.of(Account.READER, Account.READER, Account.FINDER, dice.of(Account.values()));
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
        Storage storage = view.storage();
        List<Index> wanted = Index.generate(dice, storage);
        List<String> creation = storage.creation(view, dice);
        indexes.add(wanted + " made by " + creation + " for " + account);
        boolean isSeries = storage == Storage.TIME_SERIES;
        String shardKey = isSeries || storage == Storage.CLUSTERED ? "" : dice.of("rank", "rank", "_id", "");
        boolean multikey = !isSeries && dice.percent(30);
        for (String twin : List.of(first, second)) {
            creation.forEach(command -> database(twin).runCommand(BsonDocument.parse(command)));
            server.shard(twin, storage.holder(view), shardKey);
            wanted.forEach(index -> create(twin, storage.holder(view), index));
            server.collection(twin, storage.holder(view))
                    .insertMany(new Twin(view, dice, twin.equals(second))
                            .store(originals, multikey && twin.equals(second)).stream()
                                    .map(document -> storage.complete(document, dice))
                                    .toList());
        }
        visible.put(view, originals);
        loadMirror(mirror, view, originals);
    }

    /** MongoDB adds an _id to what has none, so that a view drops it again. */
    private void loadMirror(String mirror, View view, List<BsonDocument> originals) {
        database(mirror)
                .runCommand(BsonDocument.parse("{create: '" + backing(view) + "'" + view.collationOption() + "}"));
        server.collection(mirror, backing(view))
                .insertMany(originals.stream().map(view::show).toList());
        if (!view.isReadable("_id")) {
            database(mirror)
                    .runCommand(BsonDocument.parse("{create: '" + view.name() + "', viewOn: '" + backing(view)
                            + "', pipeline: [{$unset: '_id'}]" + view.collationOption() + "}"));
        }
    }

    /** Whether the test holds on a mirror whose documents were inserted in another order, by _id at first. */
    boolean anyShuffledMirror(Predicate<MongoDatabase> test) {
        String name = mirror + "_shuffled";
        for (int attempt = 0; attempt < SHUFFLES; attempt++) {
            for (View view : views()) {
                List<BsonDocument> originals = new Dice(attempt).shuffled(visible.get(view));
                if (attempt == 0) {
                    originals.sort(Comparator.comparing(document -> document.getInt32("_id")));
                }
                loadMirror(name, view, originals);
            }
            try {
                if (test.test(database(name))) {
                    return true;
                }
            } finally {
                database(name).drop();
            }
        }
        return false;
    }

    static String backing(View view) {
        return view.isReadable("_id") ? view.name() : view.name() + "_stored";
    }

    MongoDatabase database(String name) {
        return server.client().getDatabase(name);
    }

    private void create(String twin, String collection, Index index) {
        try {
            database(twin)
                    .runCommand(new BsonDocument("createIndexes", new BsonString(collection))
                            .append("indexes", new BsonArray(List.of(index.specification()))));
        } catch (MongoCommandException e) {
            if (!INDEX_REFUSED.contains(e.getErrorCode())) {
                throw e;
            }
        }
    }

    @Override
    public void close() {
        List.of(first, second, mirror).forEach(name -> database(name).drop());
    }
}

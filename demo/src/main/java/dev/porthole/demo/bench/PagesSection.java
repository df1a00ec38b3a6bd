package dev.porthole.demo.bench;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.IndexModel;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.mongo.ReplicaSet;
import dev.porthole.demo.mongo.ShardedCluster;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;

/** How many documents a first page examines, beside MongoDB's own plain query, on each kind of deployment. */
final class PagesSection {
    private static final String DATABASE = "pages";
    private static final String FIELDS = "['_id', 'at', 'user', 'status', 'region', 'tags']";
    private static final String OPEN =
            "{allowedFields: %1$s, filterableFields: %1$s, sortableFields: %1$s}".formatted(FIELDS);
    private static final int PAGE = 50;
    private static final int BATCH = 10_000;

    /** A find, an aggregate or a distinct. {@code LATE} is a time nine tenths through the rows. */
    private record Shape(String name, String collection, String arguments) {}

    private static final List<Shape> SHAPES = List.of(
            new Shape("the newest", "events", "sort: {at: -1}"),
            new Shape("the newest, by a pipeline", "events", "pipeline: [{$sort: {at: -1}}, {$limit: 50}]"),
            new Shape("the newest of a view", "view", "sort: {at: -1}"),
            new Shape("a backward sort, with ties of 20", "events", "sort: {user: -1}"),
            new Shape("a forward sort by a status", "events", "sort: {status: 1}"),
            new Shape("a backward sort by a status", "events", "sort: {status: -1}"),
            new Shape("a range", "events", "filter: {at: {$gte: LATE}}"),
            new Shape("an equality", "events", "filter: {status: 'open'}"),
            new Shape("a range and an equality", "events", "filter: {at: {$gte: LATE}, region: 'eu'}"),
            new Shape("`$or`", "events", "filter: {$or: [{status: 'open'}, {region: 'eu'}]}"),
            new Shape("an element of an array", "events", "filter: {tags: 'new'}"),
            new Shape("`distinct` of an array", "events", "field: 'tags'"));

    private final Report report;
    private final int rows;
    private final Map<String, List<String>> columns = new LinkedHashMap<>();

    PagesSection(Report report, int rows) {
        this.report = report;
        this.rows = rows;
    }

    void run() {
        try (LocalMongo mongo = LocalMongo.startSecured()) {
            load(mongo.client());
            measure("primary", mongo.createReader("reader", DATABASE), mongo.client(), List.of(mongo.client()));
            measure("only `find`", mongo.createFinder("finder", DATABASE), mongo.client(), List.of(mongo.client()));
        }
        try (ReplicaSet set = ReplicaSet.start(2)) {
            load(set.client());
            measure(
                    "a secondary",
                    set.uri() + "&readPreference=secondary",
                    set.client(),
                    set.members().stream().map(MongoProcess::client).toList());
        }
        try (ShardedCluster cluster = ShardedCluster.start()) {
            List<MongoClient> shards =
                    cluster.shards().stream().map(ReplicaSet::client).toList();
            load(cluster.client());
            measure("`mongos`", cluster.uri(), cluster.client(), shards);
            cluster.client().getDatabase(DATABASE).drop();
            cluster.shard(DATABASE, "events", "_id");
            load(cluster.client());
            measure("two shards", cluster.uri(), cluster.client(), shards);
        }
        Table table = new Table(
                "Documents that a first page examines: through Porthole, and alone",
                Stream.concat(Stream.of("Shape"), columns.keySet().stream()).toArray(String[]::new));
        for (int i = 0; i < SHAPES.size(); i++) {
            int shape = i;
            table.row(Stream.concat(
                            Stream.of(SHAPES.get(i).name()),
                            columns.values().stream().map(cells -> cells.get(shape)))
                    .toArray());
        }
        report.print(table);
    }

    /** As in live data, the rows that people ask for are the recent ones. */
    private void load(MongoClient client) {
        MongoDatabase database = client.getDatabase(DATABASE).withWriteConcern(WriteConcern.MAJORITY);
        MongoCollection<Document> events = database.getCollection("events");
        for (int start = 0; start < rows; start += BATCH) {
            events.insertMany(IntStream.range(start, Math.min(rows, start + BATCH))
                    .mapToObj(n -> new Document("_id", n)
                            .append("at", n)
                            .append("user", n % (rows / 20))
                            .append("status", n > 0.9 * rows ? "open" : "done")
                            .append("region", n > 0.8 * rows ? "eu" : "us")
                            .append("tags", n > 0.85 * rows ? List.of("new", "x") : List.of("x")))
                    .toList());
        }
        events.createIndexes(Stream.of("at", "user", "status", "region", "tags")
                .map(field -> new IndexModel(new Document(field, 1)))
                .toList());
        database.createView("view", "events", List.of(BsonDocument.parse("{$match: {region: {$ne: 'none'}}}")));
    }

    private void measure(String deployment, String uri, MongoClient admin, List<MongoClient> members) {
        String policy = BsonDocument.parse(
                        "{version: 1, databases: {pages: {collections: {events: %1$s, view: %1$s}}}}".formatted(OPEN))
                .toJson();
        List<String> cells = new ArrayList<>();
        try (Porthole porthole = Launcher.of(uri, DATABASE)
                .policy(policy)
                .set("MONGODB_QUERY_TIMEOUT_MS", "120000")
                .stdio()) {
            for (Shape shape : SHAPES) {
                String arguments = shape.arguments().replace("LATE", Integer.toString(rows / 10 * 9));
                BsonDocument parsed = BsonDocument.parse("{" + arguments + "}");
                String tool = parsed.containsKey("field")
                        ? "distinct"
                        : parsed.containsKey("pipeline") ? "aggregate" : "find";
                long before = examined(members);
                askAlone(admin.getDatabase(DATABASE).getCollection(shape.collection()), parsed);
                long between = examined(members);
                Reply reply = porthole.call(
                        tool, "{database: 'pages', collection: '" + shape.collection() + "', " + arguments + "}");
                if (reply.isError() || reply.json().path("returned").asInt() != (tool.equals("distinct") ? 2 : PAGE)) {
                    throw new IllegalStateException(shape.name() + " on " + deployment + " gave " + reply.text());
                }
                double alone = between - before;
                double guarded = examined(members) - between;
                String cell = Table.number(guarded) + " / " + Table.number(alone);
                cells.add(guarded > 5 * alone + 500 ? "**" + cell + "**" : cell);
                report.atMost(
                        "A first page: five times MongoDB's own documents, plus 500",
                        shape.name() + ", " + deployment,
                        Math.max(1, guarded),
                        5 * alone + 500,
                        "");
            }
        }
        columns.put(deployment, cells);
    }

    private static void askAlone(MongoCollection<Document> collection, BsonDocument arguments) {
        BsonDocument none = new BsonDocument();
        if (arguments.containsKey("field")) {
            collection
                    .distinct(arguments.getString("field").getValue(), String.class)
                    .first();
        } else if (arguments.containsKey("pipeline")) {
            collection
                    .aggregate(arguments.getArray("pipeline").stream()
                            .map(BsonValue::asDocument)
                            .toList())
                    .into(new ArrayList<>());
        } else {
            collection
                    .find(arguments.getDocument("filter", none))
                    .sort(arguments.getDocument("sort", none))
                    .limit(PAGE + 1)
                    .into(new ArrayList<>());
        }
    }

    private static long examined(List<MongoClient> members) {
        return members.stream()
                .map(member -> member.getDatabase("admin").runCommand(new Document("serverStatus", 1)))
                .mapToLong(
                        status -> status.getEmbedded(List.of("metrics", "queryExecutor", "scannedObjects"), Long.class))
                .sum();
    }
}

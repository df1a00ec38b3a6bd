package dev.porthole.transport;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;

/** A small database for the transports' tests. Its views sleep, so that a call can be caught in flight. */
public final class Depot {
    public static final String NAME = "depot";

    public static final String POLICY = """
            {"version": 1, "databases": {"depot": {"collections": {
              "parts": {"allowedFields": ["code", "label"], "filterableFields": ["code"], "sortableFields": ["code"],
                        "requiredFilter": {"tenant": "acme"}},
              "held": {"allowedFields": ["code"], "filterableFields": ["code"]},
              "endless": {"allowedFields": ["code"]}}}}}""";

    /** Needs escapes twice over, and has characters of two, three and four bytes. */
    public static final String LABEL = "Zürich \"depot\" \\ 東京\n\u2028😀";

    private static final MongoClient MONGO = LocalMongo.shared().client();

    static {
        MongoDatabase database = MONGO.getDatabase(NAME);
        database.drop();
        database.getCollection("parts")
                .insertMany(IntStream.range(0, 2000)
                        .mapToObj(code -> new Document("code", code)
                                .append("label", LABEL)
                                .append("cost", 7)
                                .append("tenant", code < 120 ? "acme" : "globex"))
                        .toList());
        database.createCollection("latch");
        database.createView("held", "parts", waitingFor("latch"));
        database.createView("endless", "parts", waitingFor("nothing"));
    }

    private Depot() {}

    public static String uri() {
        return LocalMongo.shared().uri();
    }

    /** No call of {@code endless} ends on its own while a test waits. */
    public static Launcher launcher() {
        return Launcher.of(uri(), NAME)
                .policy(POLICY)
                .set("MONGODB_CONNECT_TIMEOUT_MS", "60000")
                .set("MONGODB_QUERY_TIMEOUT_MS", "300000");
    }

    /** Calls of {@code held} wait from now until {@link #release}. */
    static void hold() {
        MONGO.getDatabase(NAME).getCollection("latch").deleteMany(new Document());
    }

    static void release() {
        MONGO.getDatabase(NAME).getCollection("latch").insertOne(new Document());
    }

    static void awaitRunning(String view, int operations) {
        Waiting.until(operations + " operations run on " + view, () -> running(view) == operations);
    }

    static int running(String view) {
        return MONGO
                .getDatabase("admin")
                .aggregate(List.of(
                        new Document("$currentOp", new Document()),
                        new Document("$match", new Document("op", new Document("$ne", "none")))))
                .map(operation -> operation.get("command", new Document()))
                .into(new ArrayList<>())
                .stream()
                .filter(command -> command.containsValue(view))
                .toList()
                .size();
    }

    static String request(Object id, String method, String params) {
        String quoted = id instanceof String ? "'" + id + "'" : id.toString();
        // The id comes last, as it does from the TypeScript clients.
        return ("{'method':'" + method + "','params':{" + params + "},'jsonrpc':'2.0','id':" + quoted + "}")
                .replace('\'', '"');
    }

    static String modern(Object id, String method, String params) {
        return request(
                id,
                method,
                params + (params.isEmpty() ? "" : ",")
                        + "'_meta':{'io.modelcontextprotocol/protocolVersion':'2026-07-28',"
                        + "'io.modelcontextprotocol/clientCapabilities':{}}");
    }

    static String call(String tool, String collection, String more) {
        return "'name':'" + tool + "','arguments':{'database':'depot','collection':'" + collection + "'" + more + "}";
    }

    static String count(Object id, String collection) {
        return request(id, "tools/call", call("count", collection, ""));
    }

    static String cancel(int id) {
        return "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":" + id + "}}";
    }

    /** Twenty rows, once the latch collection has a document. Until then it sleeps its way through the parts. */
    private static List<Document> waitingFor(String latch) {
        return Document.parse("""
                {stages: [
                  {$lookup: {from: '%s', let: {code: '$code'}, as: 'open',
                             pipeline: [{$match: {$expr: {$ne: ['$_id', '$$code']}}}]}},
                  {$match: {$expr: {$function: {lang: 'js', args: ['$open'],
                             body: 'function(open) { if (!open.length) sleep(100); return open.length > 0; }'}}}},
                  {$limit: 20}]}""".formatted(latch)).getList("stages", Document.class);
    }
}

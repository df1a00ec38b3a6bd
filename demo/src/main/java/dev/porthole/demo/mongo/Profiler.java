package dev.porthole.demo.mongo;

import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.Document;

/** MongoDB's own record of the queries that one user sent to one database. */
public final class Profiler implements AutoCloseable {
    private static final Set<String> HOUSEKEEPING = Set.of("listIndexes", "listCollections", "killCursors");
    private static final Set<String> ENVELOPE = Set.of("$db", "lsid", "$readPreference", "$clusterTime");
    private static final String LOG = "system.profile";

    private final MongoDatabase database;
    private final String user;
    private int seen;

    /** A query without its session and routing fields, and how many index keys and documents it examined. */
    public record Query(BsonDocument command, long examined) {
        /** Whether it asks the planner, and reads no rows. */
        public boolean isQuestion() {
            return command.isDocument("explain");
        }

        /** A question with a filter belongs to one call. One without asks about an index, for many. */
        private boolean isHousekeeping() {
            return isQuestion()
                    ? !command.getDocument("explain").containsKey("filter")
                    : HOUSEKEEPING.contains(command.getFirstKey());
        }
    }

    public Profiler(MongoDatabase database, String user) {
        this.database = database;
        this.user = user;
        database.getCollection(LOG).drop();
        database.runCommand(new Document("create", LOG).append("capped", true).append("size", 64 << 20));
        database.runCommand(new Document("profile", 2));
    }

    /** The queries since the last look. */
    public List<Query> newQueries() {
        List<BsonDocument> entries = database.getCollection(LOG, BsonDocument.class)
                .find(Filters.eq("user", user + "@admin"))
                .skip(seen)
                .into(new ArrayList<>());
        seen += entries.size();
        return entries.stream()
                .map(Profiler::query)
                .filter(query -> !query.isHousekeeping())
                .toList();
    }

    private static Query query(BsonDocument entry) {
        BsonDocument command = entry.getDocument("command");
        ENVELOPE.forEach(command::remove);
        return new Query(command, number(entry, "keysExamined") + number(entry, "docsExamined"));
    }

    private static long number(BsonDocument entry, String name) {
        return entry.containsKey(name) ? entry.getNumber(name).longValue() : 0;
    }

    @Override
    public void close() {
        database.runCommand(new Document("profile", 0));
    }
}

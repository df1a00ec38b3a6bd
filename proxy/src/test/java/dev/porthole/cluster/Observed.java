package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.DATABASE;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.model.InsertManyOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;

/** A server as its administrator sees it, through a driver. */
record Observed(MongoClient client) {
    void fill(String collection, int count, String padding) {
        List<Document> documents = IntStream.range(0, count)
                .mapToObj(id -> new Document("_id", id).append("padding", padding))
                .toList();
        // In order, mongos would wait for a shard at nearly every document.
        client.getDatabase(DATABASE)
                .getCollection(collection)
                .withWriteConcern(WriteConcern.MAJORITY)
                .insertMany(documents, new InsertManyOptions().ordered(false));
    }

    Document admin(String command) {
        return client.getDatabase("admin").runCommand(Document.parse(command));
    }

    /** Makes the next commands of one name fail, for the pool's connections alone. */
    void failNext(int times, String command, String how) {
        admin(
                "{configureFailPoint: 'failCommand', mode: {times: %d}, data: {failCommands: ['%s'], appName: 'porthole', %s}}"
                        .formatted(times, command, how));
    }

    /** Operations under way and idle cursors. */
    List<Document> workOn(String collection) {
        return currentOp("{idleCursors: true}", new Document("ns", DATABASE + "." + collection));
    }

    boolean isRunning(String collection, String command) {
        return workOn(collection).stream()
                .anyMatch(work -> work.get("command", new Document()).containsKey(command));
    }

    int connectionsOfThePool() {
        return currentOp("{idleConnections: true}", new Document("appName", "porthole"))
                .size();
    }

    long counter(String... path) {
        return admin("{serverStatus: 1}")
                .getEmbedded(List.of(path), Number.class)
                .longValue();
    }

    private List<Document> currentOp(String options, Document filter) {
        return client.getDatabase("admin")
                .aggregate(List.of(
                        new Document("$currentOp", Document.parse(options).append("allUsers", true)),
                        new Document("$match", filter)))
                .into(new ArrayList<>());
    }
}

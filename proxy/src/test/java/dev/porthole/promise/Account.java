package dev.porthole.promise;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import java.util.List;
import org.bson.Document;

/** The accounts that Porthole is given. The less one may list, the less Porthole knows of a collection. */
enum Account {
    READER("find", "listIndexes", "listCollections"),
    LISTS_INDEXES("find", "listIndexes"),
    LISTS_COLLECTIONS("find", "listCollections"),
    FINDER("find");

    private final List<String> actions;

    Account(String... actions) {
        this.actions = List.of(actions);
    }

    void create(MongoClient root) {
        MongoDatabase admin = root.getDatabase("admin");
        Document privilege =
                new Document("resource", new Document("db", "").append("collection", "")).append("actions", actions);
        admin.runCommand(new Document("createRole", name())
                .append("privileges", List.of(privilege))
                .append("roles", List.of()));
        admin.runCommand(
                new Document("createUser", name()).append("pwd", name()).append("roles", List.of(name())));
    }

    String uri(String address) {
        return "mongodb://" + name() + ":" + name() + "@" + address;
    }
}

package dev.porthole.demo.mongo;

import static java.util.stream.Collectors.joining;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.porthole.demo.process.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;

/** A replica set with quick elections. Member {@code n} has the tag {@code member: "n"}. */
public final class ReplicaSet implements AutoCloseable {
    private final String name;
    private final List<MongoProcess> members;
    private final MongoClient client;

    private ReplicaSet(String name, List<MongoProcess> members) {
        this.name = name;
        this.members = members;
        this.client = MongoClients.create(uri());
    }

    public static ReplicaSet start(int size, String... flags) {
        return start("rs0", size, flags);
    }

    /** Returns once there is a primary and every other member is a secondary. */
    public static ReplicaSet start(String name, int size, String... flags) {
        List<String> all = new ArrayList<>(List.of(flags));
        all.addAll(List.of("--replSet", name, "--oplogSize", "64"));
        all.addAll(List.of("--setParameter", "shutdownTimeoutMillisForSignaledShutdown=100"));
        List<MongoProcess> members = IntStream.range(0, size)
                .parallel()
                .mapToObj(index -> MongoProcess.mongod(all))
                .toList();
        ReplicaSet set = new ReplicaSet(name, members);
        set.initiate(all.contains("--configsvr"));
        return set;
    }

    private void initiate(boolean configServers) {
        List<Document> entries = IntStream.range(0, members.size())
                .mapToObj(index -> new Document("_id", index)
                        .append("host", members.get(index).address())
                        .append("tags", new Document("member", Integer.toString(index))))
                .toList();
        Document config = new Document("_id", name)
                .append("configsvr", configServers)
                .append("members", entries)
                .append("settings", new Document("electionTimeoutMillis", 2000).append("heartbeatIntervalMillis", 500));
        members.get(0).client().getDatabase("admin").runCommand(new Document("replSetInitiate", config));
        Waiting.until(
                "every member of " + name + " has joined",
                () -> members.stream().allMatch(member -> is(member, "isWritablePrimary") || is(member, "secondary")));
        primary();
    }

    public String name() {
        return name;
    }

    public List<MongoProcess> members() {
        return members;
    }

    /** The members' addresses, separated by commas. */
    public String addresses() {
        return members.stream().map(MongoProcess::address).collect(joining(","));
    }

    /** A connection string to which {@code &option=value} may be appended. */
    public String uri() {
        return "mongodb://" + addresses() + "/?replicaSet=" + name;
    }

    public MongoClient client() {
        return client;
    }

    /** Waits for a primary. Thaw frozen members first: they are asked too. */
    public MongoProcess primary() {
        return Waiting.forValue(
                name + " has a primary",
                () -> membersThatAre("isWritablePrimary").stream().findFirst());
    }

    public List<MongoProcess> secondaries() {
        return membersThatAre("secondary");
    }

    /** Makes the primary hand over to a secondary. */
    public void stepDown() {
        primary()
                .client()
                .getDatabase("admin")
                .runCommand(new Document("replSetStepDown", 10).append("secondaryCatchUpPeriodSecs", 10));
    }

    private List<MongoProcess> membersThatAre(String state) {
        return members.stream().filter(member -> is(member, state)).toList();
    }

    private static boolean is(MongoProcess member, String state) {
        try {
            return member.isAlive()
                    && member.client()
                            .getDatabase("admin")
                            .runCommand(new Document("hello", 1))
                            .getBoolean(state, false);
        } catch (MongoException changingState) {
            return false;
        }
    }

    @Override
    public void close() {
        client.close();
        members.forEach(MongoProcess::close);
    }
}

package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.readAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.CallFailure.Kind;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.mongo.ReplicaSet;
import dev.porthole.demo.process.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicaSetIT {
    @AutoClose
    private static ReplicaSet set;

    @BeforeAll
    static void startServers() {
        set = ReplicaSet.start(3);
        new Observed(set.client()).fill("few", 3, "");
    }

    @BeforeEach
    void awaitHealth() {
        set.members().stream().filter(member -> !member.isAlive()).forEach(MongoProcess::restart);
        Waiting.until("the set is whole", () -> set.secondaries().size() == 2);
        set.primary();
        for (MongoProcess member : set.members()) {
            Waiting.until(
                    "the member has the data",
                    () -> member.client()
                                    .getDatabase("pool")
                                    .getCollection("few")
                                    .countDocuments()
                            == 3);
        }
    }

    @Test
    void oneSecondaryLeadsToThePrimary() {
        assertReadGoesTo(set.primary(), set.secondaries().get(0).uri() + "/?readConcernLevel=majority");
    }

    @Test
    void tagsChooseTheMember() {
        MongoProcess tagged = set.secondaries().get(1);

        assertReadGoesTo(
                tagged,
                set.uri() + "&readPreference=secondary&maxStalenessSeconds=90&readPreferenceTags=member:none"
                        + "&readPreferenceTags=member:" + set.members().indexOf(tagged));
    }

    @Test
    void readsWithOneAffinityKeepToOneMemberInEveryPool() {
        set.secondaries().forEach(member -> member.client().getDatabase("pool").runCommand(new Document("profile", 2)));
        String application = UUID.randomUUID().toString();
        for (int pool = 0; pool < 2; pool++) {
            try (PoolClient client = new PoolClient(set.uri() + "&readPreference=secondary&appName=" + application)) {
                String probe = "probe" + pool;
                Waiting.until(
                        "both secondaries are known",
                        () -> client.read(readAll(probe)).isEmpty()
                                && !readsByMember(application, probe).contains(0L));
                IntStream.range(0, 10).forEach(_ -> client.read(readAll("few", "one query")));
            }
        }

        assertThat(readsByMember(application, "few")).containsExactlyInAnyOrder(0L, 20L);
    }

    private static List<Long> readsByMember(String application, String collection) {
        Document ours = new Document("appName", application).append("command.aggregate", collection);
        return set.secondaries().stream()
                .map(member -> member.client()
                        .getDatabase("pool")
                        .getCollection("system.profile")
                        .countDocuments(ours))
                .toList();
    }

    @Test
    void aDirectConnectionReadsFromASecondary() {
        MongoProcess secondary = set.secondaries().get(0);

        assertReadGoesTo(secondary, secondary.uri() + "/?directConnection=true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicaSet=other", "readPreference=secondary&readPreferenceTags=member:none"})
    void withNoSuitableMemberCallsSaySo(String options) {
        try (PoolClient client = new PoolClient("mongodb://" + set.addresses() + "/?" + options)) {
            assertThat(client.failureOf(readAll("few"), Duration.ofSeconds(1)).kind())
                    .isEqualTo(Kind.UNAVAILABLE);
        }
    }

    @Test
    void noCallFailsWhenThePrimaryStepsDown() throws InterruptedException {
        try (PoolClient client = new PoolClient(set.uri())) {
            assertThat(Load.failuresAcross("primary steps down", client, set::stepDown))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"primary", "primaryPreferred"})
    void noCallFailsWhenThePrimaryIsKilled(String preference) throws InterruptedException {
        // Shorter than an election, which a call must outwait nonetheless.
        Duration connectTimeout = Duration.ofSeconds(2);
        try (PoolClient client = new PoolClient(set.uri() + "&readPreference=" + preference, connectTimeout)) {
            Waiting.until("the pool is ready", client.cluster::isReady);

            assertThat(Load.failuresAcross(
                            "primary killed, " + preference,
                            client,
                            () -> set.primary().kill()))
                    .isEmpty();
        }
    }

    private static void assertReadGoesTo(MongoProcess member, String uri) {
        var database = member.client().getDatabase("pool");
        database.runCommand(new Document("profile", 2));
        String application = UUID.randomUUID().toString();
        Document ours = new Document("appName", application).append("command.aggregate", "few");
        try (PoolClient client = new PoolClient(uri + "&appName=" + application)) {
            assertThat(client.read(readAll("few"))).hasSize(3);
            assertThat(database.getCollection("system.profile").countDocuments(ours))
                    .isOne();
        } finally {
            database.runCommand(new Document("profile", 0));
        }
    }
}

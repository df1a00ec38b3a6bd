package dev.porthole.cluster;

import static dev.porthole.cluster.PoolClient.AMPLE;
import static dev.porthole.plan.PoolCommands.read;
import static dev.porthole.plan.PoolCommands.readAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.CallFailure;
import dev.porthole.command.CallFailure.Kind;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.process.Waiting;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OutageIT {
    @AutoClose
    private static MongoProcess mongod;

    @BeforeAll
    static void startServer() {
        mongod = MongoProcess.mongod();
        new Observed(mongod.client()).fill("few", 3, "");
    }

    @Test
    void aFrozenServerGivesAnErrorAtTheDeadlineAndThenRecovers() {
        try (PoolClient client = new PoolClient(mongod.uri())) {
            client.read(readAll("few"));
            mongod.freeze();
            long deadline = System.nanoTime() + Duration.ofSeconds(1).toNanos();

            CallFailure failure = client.failureOf(readAll("few"), Duration.ofSeconds(1));
            Duration late = Figures.since(deadline, "frozen server, error after the deadline");
            mongod.thaw();
            long thawed = System.nanoTime();

            assertThat(failure.kind()).isEqualTo(Kind.TIMEOUT);
            assertThat(late).isBetween(Duration.ZERO, Duration.ofSeconds(15));
            assertThat(client.read(readAll("few"))).hasSize(3);
            Figures.since(thawed, "frozen server, answer after the thaw");
        }
    }

    @Test
    void aCursorThatAFrozenServerOpensTooLateIsKilled() {
        Observed server = new Observed(mongod.client());
        try (PoolClient client = new PoolClient(mongod.uri() + "/?heartbeatFrequencyMS=500", Duration.ofSeconds(2))) {
            Waiting.until(
                    "the pool has a connection", () -> client.cluster.stats().connections() > 0);
            long kills = server.counter("metrics", "commands", "killSessions", "total");
            mongod.freeze();

            client.failureOf(read("few", "{}", 1), Duration.ofSeconds(1));
            Waiting.until("the server is given up", () -> !client.cluster.isReady());
            mongod.thaw();

            Waiting.until(
                    "the session is killed",
                    () -> server.counter("metrics", "commands", "killSessions", "total") > kills);
            Waiting.until("the cursor is gone", () -> server.workOn("few").isEmpty());
        }
    }

    @Test
    void whileTheServerIsDownCallsSaySoAndOnceItIsBackTheyWork() {
        mongod.stop();
        try (PoolClient client = new PoolClient(mongod.uri(), Duration.ofSeconds(2))) {
            CallFailure failure = client.failureOf(readAll("few"), AMPLE);

            assertThat(failure.kind()).isEqualTo(Kind.UNAVAILABLE);
            assertThat(failure).hasMessageContainingAll("MongoDB is unavailable", "Try again");
            assertThat(client.cluster.isReady()).isFalse();

            mongod.restart();
            long restarted = System.nanoTime();
            Waiting.until("the pool is ready", client.cluster::isReady);
            Figures.since(restarted, "restarted server, ready again");
            assertThat(client.read(readAll("few"))).hasSize(3);

            mongod.stop();
            Waiting.until("the pool is not ready", () -> !client.cluster.isReady());
        } finally {
            mongod.restart();
        }
    }
}

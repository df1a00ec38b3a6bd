package dev.porthole.cluster;

import static dev.porthole.cluster.PoolClient.AMPLE;
import static dev.porthole.plan.PoolCommands.connectionStatus;
import static dev.porthole.plan.PoolCommands.read;
import static dev.porthole.plan.PoolCommands.readAll;
import static dev.porthole.plan.PoolCommands.sample;
import static dev.porthole.plan.PoolCommands.slow;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.CallFailure;
import dev.porthole.command.CallFailure.Kind;
import dev.porthole.command.ServerError;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Waiting;
import dev.porthole.wire.CollectedRows;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One server that enforces privileges, and an account that has nothing but {@code find}. */
class StandaloneIT {
    private static LocalMongo mongo;
    private static Observed server;
    private static String words;

    @BeforeAll
    static void startServer() {
        mongo = LocalMongo.startSecured("--networkMessageCompressors", "snappy,zlib,zstd");
        server = new Observed(mongo.client());
        Random random = new Random(1);
        words = random.ints(60_000, 0, 5000).mapToObj(word -> "word" + word).collect(Collectors.joining(" "));
        server.fill("few", 250, "");
        server.fill("many", 50_000, "");
        server.fill("wordy", 8, words);
        server.fill("huge", 7, words.repeat(10));
        server.admin("{createRole: 'finder', roles: [], privileges: [{resource: {db: 'pool', collection: ''},"
                + " actions: ['find']}]}");
        server.admin("{createUser: 'finder', pwd: 'secret', roles: ['finder']}");
    }

    @AfterAll
    static void stopServer() {
        mongo.close();
    }

    private static PoolClient connect(String options) {
        return new PoolClient("mongodb://finder:secret@" + mongo.address() + "/?" + options);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "old | p@ss:w/rd%+? | p@ss:w/rd%+? | SCRAM-SHA-1 | ",
                "named | secret | secret | SCRAM-SHA-1 | authMechanism=SCRAM-SHA-1",
                "a=b,c | secret | secret | SCRAM-SHA-256 | authMechanism=SCRAM-SHA-256",
                "\u2168 | IV | I\u00adV | SCRAM-SHA-256 | ",
                "\u00e9 | \u2163\u00e9 | \u2163\u00e9 | SCRAM-SHA-1 | "
            })
    void scramLogsIn(String user, String stored, String given, String mechanism, String options) {
        server.admin("{createUser: '%s', pwd: '%s', roles: [], mechanisms: ['%s']}".formatted(user, stored, mechanism));
        String uri = "mongodb://%s:%s@%s/?%s"
                .formatted(
                        URLEncoder.encode(user, UTF_8),
                        URLEncoder.encode(given, UTF_8),
                        mongo.address(),
                        options == null ? "" : options);
        try (PoolClient client = new PoolClient(uri)) {
            BsonDocument status = client.read(connectionStatus()).get(0);

            assertThat(status.getDocument("authInfo").getArray("authenticatedUsers"))
                    .containsExactly(BsonDocument.parse("{user: '%s', db: 'admin'}".formatted(user)));
        }
    }

    @Test
    void aRefusedLoginSaysSoAndIsNotReadyUntilItIsMended() {
        try (PoolClient client =
                new PoolClient("mongodb://late:secret@" + mongo.address() + "/?heartbeatFrequencyMS=500")) {
            assertThat(client.failureOf(readAll("few"), AMPLE)).hasMessageContainingAll("login", "will not help");
            assertThat(client.cluster.isReady()).isFalse();

            server.admin("{createUser: 'late', pwd: 'secret', roles: ['finder']}");

            Waiting.until("the pool is ready", client.cluster::isReady);
            assertThat(client.read(readAll("few"))).hasSize(250);
        }
    }

    @Test
    void aCursorIsFollowedToItsEnd() {
        try (PoolClient client = connect("readConcernLevel=local&readPreference=secondary")) {
            assertThat(client.read(read("few", "{}", 7)))
                    .extracting(row -> row.getInt32("_id").getValue())
                    .isEqualTo(IntStream.range(0, 250).boxed().toList());
        }
    }

    @Test
    void stoppingEarlyKillsTheCursorAndKeepsTheConnection() {
        try (PoolClient client = connect("maxPoolSize=1")) {
            assertThat(client.read(read("few", "{}", 7), new CollectedRows(1000, 3)).documents)
                    .hasSize(3);
            client.awaitIdle();

            assertThat(server.workOn("few")).isEmpty();
            assertThat(client.cluster.stats().connections()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"snappy", "zlib"})
    void compressedRepliesArriveIntact(String compressor) {
        long before = server.counter("network", "compression", compressor, "compressor", "bytesIn");
        try (PoolClient client = connect("compressors=zstd," + compressor)) {
            CollectedRows rows = client.read(readAll("wordy"), new CollectedRows(16 << 20, 100));
            String longFilter = "{padding: {$ne: '" + words.substring(0, 30_000) + "'}}";

            assertThat(rows.documents)
                    .hasSize(8)
                    .allMatch(row -> row.getString("padding").getValue().equals(words));
            assertThat(client.read(read("few", longFilter, 1000))).hasSize(250);
        }
        assertThat(server.counter("network", "compression", compressor, "compressor", "bytesIn") - before)
                .isGreaterThan(8L * words.length());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "compressors=snappy", "compressors=zlib"})
    void documentsPastTheCapacityEndTheReadAndItsCursor(String options) {
        try (PoolClient client = connect(options)) {
            CollectedRows rows = client.read(readAll("huge"), new CollectedRows(6_000_000, 100));
            client.awaitIdle();

            assertThat(rows.documents).hasSize(1);
            assertThat(rows.overflowed).isTrue();
            assertThat(server.workOn("huge")).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"aggregate, 10", "getMore, 0"})
    void cancellingStopsTheOperationAndFreesItsConnection(String command, int batchSize) {
        try (PoolClient client = connect("maxPoolSize=1")) {
            Future<Void> call = client.start(slow("many", batchSize), new CollectedRows(), Duration.ofMinutes(9));
            Waiting.until("the query runs", () -> server.isRunning("many", command));
            long cancelled = System.nanoTime();

            call.cancel(false);

            Waiting.until("the query is gone", () -> server.workOn("many").isEmpty());
            assertThat(Figures.since(cancelled, "cancel to gone from currentOp, in " + command))
                    .isLessThan(Duration.ofSeconds(20));
            assertThat(client.read(readAll("few"))).hasSize(250);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 0})
    void aCallPastItsDeadlineTimesOutAndLeavesNothingRunning(int batchSize) {
        try (PoolClient client = connect("maxPoolSize=1")) {
            client.read(readAll("few"));

            CallFailure failure = client.failureOf(slow("many", batchSize), Duration.ofSeconds(1));

            assertThat(failure.kind()).isEqualTo(Kind.TIMEOUT);
            Waiting.until("the query is gone", () -> server.workOn("many").isEmpty());
            client.awaitIdle();
        }
    }

    @Test
    void thePoolAndItsQueueAreBounded() {
        try (PoolClient client = connect("maxPoolSize=1")) {
            Future<Void> blocker = client.start(slow("many", 10));
            Waiting.until("the query runs", () -> server.isRunning("many", "aggregate"));
            List<Future<Void>> queued = Stream.generate(() -> client.start(read("few", "{_id: 1}", 2)))
                    .limit(CommandRuns.QUEUE_SIZE)
                    .toList();

            assertThat(client.failureOf(readAll("few"), AMPLE).kind()).isEqualTo(Kind.BUSY);
            Waiting.until("all wait", () -> client.cluster.stats().waiting() == CommandRuns.QUEUE_SIZE);
            assertThat(client.cluster.stats().connections()).isOne();

            blocker.cancel(false);
            assertThat(queued).allMatch(call -> call.awaitUninterruptibly().isSuccess());
        }
    }

    @Test
    void rowsAndTheOutcomeComeOnTheCallersLoopEvenOverAnothersConnection() {
        try (PoolClient client = connect("maxPoolSize=1")) {
            client.group.forEach(executor -> {
                EventLoop loop = (EventLoop) executor;
                CollectedRows rows = new CollectedRows();
                client.cluster
                        .run(readAll("few"), rows, loop, System.nanoTime() + TimeUnit.MINUTES.toNanos(1))
                        .syncUninterruptibly();

                assertThat(loop.inEventLoop(rows.lastThread)).isTrue();
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"errorCode: 91", "errorCode: 10107", "errorCode: 262"})
    void aReadIsRetriedUnlessRetriesAreOff(String fault) {
        try (PoolClient client = connect("");
                PoolClient once = connect("retryReads=false")) {
            server.failNext(2, "aggregate", fault);
            assertThat(client.read(readAll("few"))).hasSize(250);

            server.failNext(1, "aggregate", fault);
            assertThat(once.failureOf(readAll("few"), AMPLE).kind()).isEqualTo(Kind.UNAVAILABLE);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"closeConnection: true", "errorCode: 6", "errorCode: 384"})
    void aReadThatLosesAConnectionIsSentOnlyOnceMore(String fault) {
        try (PoolClient client = connect("")) {
            server.failNext(1, "aggregate", fault);
            assertThat(client.read(readAll("few"))).hasSize(250);

            server.failNext(2, "aggregate", fault);
            assertThat(client.failureOf(readAll("few"), AMPLE)).hasMessageContaining("broke twice");
        }
    }

    @Test
    void aDeadlineThatPassesAfterALostShardIsNotBlamedOnTheQuery() {
        try (PoolClient client = connect("")) {
            server.failNext(1, "aggregate", "errorCode: 6");

            assertThat(client.failureOf(slow("many", 1000), Duration.ofSeconds(1))
                            .kind())
                    .isEqualTo(Kind.UNAVAILABLE);
        }
    }

    @Test
    void aCursorThatBreaksFailsTheCallRatherThanRepeatRows() {
        try (PoolClient client = connect("")) {
            server.failNext(1, "getMore", "closeConnection: true");

            assertThat(client.failureOf(read("few", "{}", 7), AMPLE)).hasMessageContaining("Try again");
            Waiting.until("the cursor is gone", () -> server.workOn("few").isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"aggregate", "getMore"})
    void anOverloadedServerIsAskedTwiceMore(String command) {
        String overload = "errorCode: 2, errorLabels: ['SystemOverloadedError', 'RetryableError']";
        try (PoolClient client = connect("")) {
            server.failNext(2, command, overload);
            assertThat(client.read(read("few", "{}", 7))).hasSize(250);

            server.failNext(3, command, overload);
            assertThat(client.failureOf(read("few", "{}", 7), AMPLE).kind()).isEqualTo(Kind.BUSY);
            client.awaitIdle();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"50 | [] | TIMEOUT", "462 | ['SystemOverloadedError'] | BUSY", "262 | [] | UNAVAILABLE"})
    void aFailureKeepsMongoDbsCode(int code, String labels, Kind kind) {
        try (PoolClient client = connect("retryReads=false")) {
            server.failNext(1, "aggregate", "errorCode: " + code + ", errorLabels: " + labels);

            CallFailure failure = client.failureOf(readAll("few"), AMPLE);

            assertThat(failure.kind()).isEqualTo(kind);
            assertThat(failure.code()).hasValue(code);
        }
    }

    @Test
    void aKillThatIsRefusedIsSentAgain() {
        try (PoolClient client = connect("")) {
            Future<Void> call = client.start(slow("many", 0), new CollectedRows(), Duration.ofMinutes(9));
            Waiting.until("the query runs", () -> server.isRunning("many", "getMore"));
            server.failNext(3, "killSessions", "errorCode: 16500");

            call.cancel(false);

            Waiting.until("the query is gone", () -> server.workOn("many").isEmpty());
        }
    }

    @Test
    void anErrorOfTheCommandItselfIsTheServers() {
        try (PoolClient anonymous = new PoolClient("mongodb://" + mongo.address())) {
            assertThat(anonymous.errorOf(readAll("few")))
                    .isInstanceOfSatisfying(
                            ServerError.class,
                            error -> assertThat(error.codeName()).isEqualTo("Unauthorized"));
        }
    }

    @Test
    void aCommandOutOfBoundsIsStoppedAndCounted() {
        try (PoolClient client = connect("maxPoolSize=1")) {
            CallFailure failure = client.failureOf(sample("few", "{drop: 'few'}"), AMPLE);

            assertThat(failure.kind()).isEqualTo(Kind.GATE);
            assertThat(client.cluster.stats().gateRefusals()).isOne();
            assertThat(client.read(readAll("few"))).hasSize(250);
        }
    }

    @Test
    void closingFailsCallsInFlightAndLeavesNoConnection() {
        try (PoolClient client = connect("minPoolSize=4")) {
            Waiting.until("the pool has filled", () -> client.cluster.stats().connections() >= 4);
            Future<Void> call = client.start(slow("many", 10));
            Waiting.until("the query runs", () -> server.isRunning("many", "aggregate"));

            client.cluster.close();

            assertThat(call.awaitUninterruptibly().cause()).hasMessageContaining("shutting down");
            Waiting.until("the connections are gone", () -> server.connectionsOfThePool() == 0);
        }
    }
}

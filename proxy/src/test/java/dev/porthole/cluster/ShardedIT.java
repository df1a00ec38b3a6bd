package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.DATABASE;
import static dev.porthole.plan.PoolCommands.read;
import static dev.porthole.plan.PoolCommands.readAll;
import static dev.porthole.plan.PoolCommands.slow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.mongo.ShardedCluster;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import dev.porthole.wire.CollectedRows;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardedIT {
    @AutoClose
    private static ShardedCluster sharded;

    private static List<Observed> shards;

    @BeforeAll
    static void startServers() {
        sharded = ShardedCluster.start();
        shards = sharded.shards().stream()
                .map(shard -> new Observed(shard.client()))
                .toList();
        sharded.shard(DATABASE, "few", "_id");
        sharded.shard(DATABASE, "many", "_id");
        new Observed(sharded.client()).fill("few", 250, "");
        new Observed(sharded.client()).fill("many", 30_000, "");
    }

    private static MongoProcess anotherRouter(String... flags) {
        String config = new Observed(sharded.client())
                .admin("{serverStatus: 1}")
                .getEmbedded(List.of("sharding", "configsvrConnectionString"), String.class);
        String[] all = Arrays.copyOf(flags, flags.length + 1);
        all[flags.length] = "--configdb=" + config;
        return MongoProcess.mongos(all);
    }

    @Test
    void noCallFailsWhenOneOfTwoRoutersIsKilled() throws InterruptedException {
        try (MongoProcess doomed = anotherRouter();
                PoolClient client =
                        new PoolClient(sharded.uri() + "," + doomed.address() + "/?localThresholdMS=60000")) {
            Waiting.until("both are in use", () -> client.cluster.stats().connections() == 2);

            assertThat(Load.failuresAcross("one of two mongos killed", client, doomed::kill))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 0})
    void cancellingStopsTheOperationOnEveryShard(int batchSize) {
        try (PoolClient client = new PoolClient(sharded.uri())) {
            assertCancellingStopsTheShards(client, batchSize);
        }
    }

    @Test
    void aLoadBalancerCarriesCursorsAndCancellation() throws IOException {
        assumeTrue(
                new Observed(sharded.client()).admin("{getParameter: '*'}").containsKey("loadBalancerPort"),
                "this build of mongos cannot stand behind a load balancer");
        int port = Loopback.freePort();
        try (MongoProcess router = anotherRouter("--setParameter=loadBalancerPort=" + port);
                Balancer balancer = new Balancer(port);
                PoolClient client = new PoolClient(balancer.uri())) {
            long deadline = System.nanoTime() + PoolClient.AMPLE.toNanos();
            var deployment = client.cluster.deployment(client.group.next(), deadline);

            assertThat(deployment.syncUninterruptibly().getNow().sharded()).isTrue();
            assertThat(client.read(read("few", "{}", 7))).hasSize(250);
            client.read(read("few", "{}", 7), new CollectedRows(1000, 3));
            client.awaitIdle();
            assertThat(new Observed(router.client()).counter("metrics", "cursor", "open", "total"))
                    .isZero();
            assertCancellingStopsTheShards(client, 10);
        }
    }

    private static void assertCancellingStopsTheShards(PoolClient client, int batchSize) {
        Future<Void> call = client.start(slow("many", batchSize), new CollectedRows(), Duration.ofMinutes(9));
        Waiting.until(
                "the query runs",
                () -> shards.stream().noneMatch(shard -> shard.workOn("many").isEmpty()));
        long cancelled = System.nanoTime();

        call.cancel(false);

        Waiting.until(
                "the query is gone",
                () -> shards.stream().allMatch(shard -> shard.workOn("many").isEmpty()));
        assertThat(Figures.since(cancelled, "cancel to gone from every shard")).isLessThan(Duration.ofSeconds(20));
        assertThat(client.read(readAll("few"))).hasSize(250);
    }
}

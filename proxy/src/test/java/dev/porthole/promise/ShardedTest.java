package dev.porthole.promise;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The guard's queries and errors through mongos, on collections spread over two shards. */
class ShardedTest {
    private static Server cluster;

    @BeforeAll
    static void start() {
        cluster = Server.sharded();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void generatedQueriesKeepThePromise() {
        PromiseTest.assertKept(new Survey(cluster).run(1, Survey.QUERIES_PER_WORLD, Survey.QUERIES_PER_WORLD));
    }

    @Nested
    class Traps extends LeakTrapTest {
        @Override
        Server server() {
            return cluster;
        }
    }

    @Nested
    class Metadata extends MetadataTest {
        @Override
        Server server() {
            return cluster;
        }
    }

    @Nested
    class Paging extends PagingTest {
        @Override
        Server server() {
            return cluster;
        }
    }
}

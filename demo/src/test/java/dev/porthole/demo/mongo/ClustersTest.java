package dev.porthole.demo.mongo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class ClustersTest {
    @Test
    void aReplicaSetHandsOverToAnotherPrimary() {
        try (ReplicaSet set = ReplicaSet.start(2)) {
            MongoProcess first = set.primary();

            set.stepDown();

            assertThat(set.primary()).isNotSameAs(first);
        }
    }

    @Test
    void aShardedCollectionHasDocumentsOnBothShards() {
        try (ShardedCluster cluster = ShardedCluster.start()) {
            cluster.shard("shop", "orders", "_id");

            cluster.client()
                    .getDatabase("shop")
                    .getCollection("orders")
                    .insertMany(IntStream.range(0, 50)
                            .mapToObj(n -> new Document("_id", n))
                            .toList());

            assertThat(cluster.shards())
                    .hasSize(2)
                    .allMatch(shard -> shard.client()
                                    .getDatabase("shop")
                                    .getCollection("orders")
                                    .countDocuments()
                            > 0);
        }
    }
}

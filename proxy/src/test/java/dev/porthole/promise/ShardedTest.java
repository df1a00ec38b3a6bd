package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Tool;
import java.util.List;
import java.util.function.Consumer;
import org.bson.BsonDocument;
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

    @Test
    void aGraphAcrossShardsIsSearchedOnlyByAReadableIdSinceTheyMayRepeatOne() {
        try (Scene scene = new Scene(cluster)) {
            scene.expose("hidden", Scene.open("k"), "{k: 1}");
            scene.expose("shown", Scene.open("_id", "k"), "{k: 1}");
            scene.expose("whole", Scene.open("k")).collection("whole").insertOne(BsonDocument.parse("{k: 1}"));
            scene.expose("view", Scene.open("k")).database().createView("view", "whole", List.of());
            scene.expose("grouped", Scene.open("k"))
                    .database()
                    .createView(
                            "grouped", "hidden", List.of(BsonDocument.parse("{$group: {_id: '$h', k: {$max: '$k'}}}")));
            String search =
                    "pipeline: [{$graphLookup: {from: '%s', startWith: 1, connectFromField: 'k', connectToField: 'k', as: 'j'}}]";

            assertThat(scene.call(Tool.AGGREGATE, "shown", search.formatted("hidden"))
                            .toString())
                    .contains("may repeat across shards");
            assertThat(scene.rows(Tool.AGGREGATE, "hidden", search.formatted("shown")))
                    .hasSize(1);
            assertThat(List.of("whole", "view", "grouped"))
                    .allSatisfy(from -> assertThat(scene.rows(Tool.AGGREGATE, "whole", search.formatted(from)))
                            .isEqualTo(Scene.expected("{k: 1, j: [{k: 1}]}")));
        }
    }

    @Test
    void noValueComesFromTheCopyThatAMovedChunkLeavesBehind() {
        try (Scene scene = new Scene(cluster)) {
            String name = scene.database().getName();
            Consumer<String> admin = command ->
                    cluster.client().getDatabase("admin").runCommand(BsonDocument.parse(command.formatted(name)));
            admin.accept("{enableSharding: '%s', primaryShard: 'shard0'}");
            admin.accept("{shardCollection: '%s.c', key: {_id: 1}}");
            scene.expose("c", Scene.ofAcme("g")).index("c", "{tenant: 1, g: 1}");
            List.of(0, 1)
                    .forEach(i -> scene.collection("c")
                            .insertOne(BsonDocument.parse("{_id: %d, tenant: 'acme', g: %1$d}".formatted(i))));
            admin.accept("{split: '%s.c', middle: {_id: 1}}");
            admin.accept("{moveChunk: '%s.c', find: {_id: 1}, to: 'shard1'}");
            scene.collection("c")
                    .updateOne(BsonDocument.parse("{_id: 1}"), BsonDocument.parse("{$set: {tenant: 'other'}}"));

            scene.uri += "/?readConcernLevel=available";

            assertThat(scene.rows(Tool.FIND, "c", "")).isEqualTo(Scene.expected("{g: 0}"));
            assertThat(scene.rows(Tool.DISTINCT, "c", "field: 'g'")).isEqualTo(Scene.expected("0"));
            assertThat(scene.aggregate("c", "{$group: {_id: '$g'}}")).isEqualTo(Scene.expected("{_id: 0}"));
        }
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

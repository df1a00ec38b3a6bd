package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.porthole.demo.mongo.LocalMongo;
import java.util.Collections;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stated number of stages fits in what MongoDB takes, together with those that the rewrite adds. */
class StageLimitTest {
    private static LocalMongo mongo;
    private static Scene scene;

    @BeforeAll
    static void start() {
        // The limit of a release build. A debug build has 200.
        mongo = LocalMongo.start("--setParameter", "internalPipelineLengthLimit=1000");
        scene = new Scene(new Server(
                        mongo.uri(),
                        mongo.client(),
                        null,
                        null,
                        Server.standalone().version()))
                .expose("orders", Scene.ofAcme("_id", "k"), "{_id: 1, tenant: 'acme', k: 1}")
                .expose("open", Scene.open("_id", "k"), "{_id: 1, k: 1}");
    }

    @AfterAll
    static void stop() {
        scene.close();
        mongo.close();
    }

    private static Reply repeated(String stage, int times) {
        assumeTrue(Server.standalone().version() >= 6.0 || !stage.matches("\\{\\$(fill|densify).*"));
        return scene.call(AGGREGATE, "orders", "pipeline: " + Collections.nCopies(times, stage));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$match: {$expr: {$add: ['$k', 1]}}}",
                "{$set: {k: 1}}",
                "{$project: {k: 1}}",
                "{$unset: '_id'}",
                "{$sort: {k: 1}}",
                "{$limit: 5}",
                "{$skip: 0}",
                "{$sample: {size: 1}}",
                "{$unwind: '$k'}",
                "{$redact: '$$KEEP'}",
                "{$replaceWith: {k: '$k'}}",
                "{$group: {_id: '$k', k: {$first: '$k'}}}",
                "{$count: 'k'}",
                "{$sortByCount: '$_id'}",
                "{$bucket: {groupBy: '$_id', boundaries: [0, 5]}}",
                "{$bucketAuto: {groupBy: {$literal: 1}, buckets: 1}}",
                "{$fill: {sortBy: {_id: 1}, output: {k: {method: 'locf'}}}}",
                "{$lookup: {from: 'orders', localField: 'k', foreignField: 'k', as: 'j'}}",
                "{$unionWith: 'orders'}"
            })
    void twoHundredPassAndOneMoreIsRefused(String stage) {
        assertThat(repeated(stage, 200).rows()).isNotEmpty();
        assertThat(repeated(stage, 201).text()).contains("at most 200 stages");
    }

    @Test
    void nestedStagesCount() {
        assertThat(repeated("{$facet: {a: [{$count: 'n'}]}}", 100).rows()).hasSize(1);
        assertThat(repeated("{$facet: {a: [{$count: 'n'}]}}", 101).text()).contains("at most 200 stages");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$group: {_id: {$first: [['$k']]}, k: {$first: 1}, s: {$addToSet: 1}}}",
                "{$setWindowFields: {partitionBy: {$type: '$k'}, sortBy: {k: 1}, output: {s: {$addToSet: 1}}}}",
                "{$graphLookup: {from: 'open', startWith: '$k', connectFromField: 'k', connectToField: 'k', as: 'j'}}"
            })
    void fewerFitOfTheStagesThatBecomeMany(String stage) {
        assertThat(repeated(stage, 160).rows()).hasSize(1);
        assertThat(repeated(stage, 200).text()).containsPattern("too many stages|than 1000 stages");
    }
}

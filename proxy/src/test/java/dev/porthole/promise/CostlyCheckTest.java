package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.ofAcme;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Calls within the stated limits whose shapes or rewrites are far larger than they are. */
class CostlyCheckTest extends SceneTestBase {
    private static final String MERGED = "{$project: {b: {$ifNull: ['$a', '$shipping']}}}";

    @BeforeEach
    void expose() {
        scene.expose("orders", ofAcme("shipping"), "{tenant: 'other'}");
    }

    @Test
    void aShapeThatDoublesAtEveryStageIsNeverWalked() {
        String doubling = "{$set: {a: {x: '$a', y: '$a'}}}, ".repeat(60);

        Reply reply = scene.call(AGGREGATE, "orders", "pipeline: [{$set: {a: 1}}, " + doubling + MERGED + "]");

        assertThat(reply.text()).contains("could build more than");
    }

    @Test
    void aShapeThousandsDeepIsNeverWalked() {
        String deepening =
                ("{$set: {a: {$ifNull: [" + "{x: ".repeat(45) + "'$a'" + "}".repeat(45) + ", 1]}}}, ").repeat(80);

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [{$set: {a: 1}}, " + deepening + MERGED + "]")
                        .text())
                .contains("levels deep");
    }

    @Test
    void aRewriteTooDeepForMongoDbIsRefusedAndNeverSent() {
        Reply reply = scene.call(FIND, "orders", "projection: {'shipping" + ".a".repeat(20) + "': {$slice: 1}}");

        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).contains("too deeply");
    }
}

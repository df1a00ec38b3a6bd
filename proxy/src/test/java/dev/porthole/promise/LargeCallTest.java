package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.COUNT;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.ofAcme;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A large call is answered, unless checking or rewriting it would multiply its size. */
class LargeCallTest extends SceneTestBase {
    @BeforeEach
    void expose() {
        scene.expose("orders", ofAcme("k"), "{tenant: 'acme', k: 7}", "{tenant: 'other', k: 7}");
    }

    private static String many(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(", "));
    }

    private String refusal(String filter) {
        Reply reply = scene.call(COUNT, "orders", "filter: " + filter);
        assertThat(reply.status()).isEqualTo(Reply.REFUSED);
        return reply.text();
    }

    private static String wide(int stages) {
        return many(stages, stage -> "{$set: {" + many(5000, i -> "f" + stage + "_" + i + ": 1") + "}}");
    }

    @Test
    void longListsAreAnswered() {
        assertThat(scene.count("orders", "{k: {$nin: [" + many(50_000, i -> i + ".1") + "]}}"))
                .isOne();
        String sum = "{$add: [".repeat(40) + many(20_000, i -> "{$abs: 1}") + "]}".repeat(40);
        assertThat(scene.count("orders", "{$expr: {$lt: ['$k', " + sum + "]}}")).isOne();
    }

    @Test
    void comparisonsThatAreRewrittenAtLengthAreCounted() {
        assertThat(refusal("{$expr: {$or: [" + many(5001, i -> "{$eq: ['$k', " + i + ".1]}") + "]}}"))
                .contains("at most 5000 plain dates");
    }

    @Test
    void aLongConstantCountsAtEachUseOfItsVariable() {
        String uses = many(2000, i -> "{$in: ['$k', '$$v']}");

        assertThat(refusal("{$expr: {$let: {vars: {v: [" + many(20_000, i -> i + ".1") + "]}, in: {$or: [" + uses
                        + "]}}}}"))
                .contains("values this large");
    }

    @Test
    void aWideRowCountsInEachBranchOfAFacet() {
        String facet = "{$facet: {" + many(5000, i -> "b" + i + ": []") + "}}";

        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [" + wide(4) + ", " + facet + "]")
                        .text())
                .contains("values this large");
    }

    @Test
    void manyFieldsAreRemovedFromAWideRow() {
        assertThat(scene.aggregate("orders", wide(1), "{$unset: [" + many(5000, i -> "'f0_" + i + "'") + "]}"))
                .isEqualTo(expected("{k: 7}"));
    }

    @Test
    void foldsInsideEachOtherAreNotFollowedForEver() {
        String folds = "{$reduce: {input: [1], initialValue: '', in: {$concat: ['$$value', ".repeat(20) + "'a'"
                + "]}}}".repeat(20);

        assertThat(refusal("{$expr: " + folds + "}")).contains("too many nested loops");
    }

    @Test
    void aNumberOfAMillionDigitsIsNotRead() {
        assertThat(refusal("{k: {$numberDecimal: '" + "9".repeat(1_000_000) + "'}}"))
                .contains("malformed");
    }
}

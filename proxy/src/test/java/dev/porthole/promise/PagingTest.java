package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.DISTINCT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

class PagingTest extends SceneTestBase {
    private static final int ROWS = 600;

    private void loadTies() {
        scene.expose(
                "events",
                ofAcme("n", "kind"),
                ROWS,
                i -> "{tenant: 'acme', n: %d, kind: %d, rank: %d}".formatted(i, i * 31 % 4, i % 7));
    }

    private static void assertEachOnce(Answer answer, int rows) {
        assertThat(answer.complete()).as(answer.ending()).isTrue();
        assertThat(answer.replies()).hasSizeGreaterThan(1);
        assertThat(answer.rows()).hasSize(rows).doesNotHaveDuplicates();
    }

    @Test
    void tiesInASortNeitherRepeatNorLoseARow() {
        loadTies();

        assertEachOnce(scene.allPages(FIND, "events", "sort: {kind: 1}"), ROWS);
        assertEachOnce(scene.allPages(AGGREGATE, "events", "pipeline: [{$sort: {kind: -1}}]"), ROWS);
    }

    @Test
    void norDoTiesThatAnIndexSorts() {
        loadTies();
        scene.index("events", "{kind: 1}").index("events", "{tenant: 1, kind: 1, rank: 1}");

        assertEachOnce(scene.allPages(FIND, "events", "sort: {kind: 1}"), ROWS);
    }

    @Test
    void norDoTiesAfterAGroupAnUnwindOrAProjectionOfTheId() {
        loadTies();

        for (String stages : List.of(
                "{$group: {_id: '$n'}}",
                "{$group: {_id: '$n', rows: {$sum: 1}}}, {$sort: {rows: -1}}",
                "{$group: {_id: '$n', rows: {$sum: 1}}}, {$project: {_id: 0, n: '$_id', rows: 1}}, {$sort: {rows: 1}}",
                "{$sortByCount: '$n'}",
                "{$match: {n: {$lt: 2}}}, {$set: {at: {$range: [0, 300]}}}, {$unwind: '$at'}, {$sort: {kind: 1}}")) {
            assertEachOnce(scene.allPages(AGGREGATE, "events", "pipeline: [" + stages + "]"), ROWS);
        }
    }

    @Test
    void norDoesDistinct() {
        loadTies();

        assertEachOnce(scene.allPages(DISTINCT, "events", "field: 'n'"), ROWS);
    }

    @Test
    void norDoesAPageThatTheByteBudgetCuts() {
        scene.maxBytes = 2048;
        scene.expose(
                "notes", open("n", "text"), 60, i -> "{n: %d, text: '%d%s'}".formatted(i % 3, i, "é".repeat(10 * i)));

        for (Answer answer : List.of(
                scene.allPages(FIND, "notes", "sort: {n: 1}"), scene.allPages(DISTINCT, "notes", "field: 'text'"))) {
            assertEachOnce(answer, 60);
            assertThat(answer.replies().get(0).page()).containsKeys("truncated", "note");
        }
    }

    @Test
    void aDocumentOverTheBudgetIsReportedAndPassedOver() {
        scene.maxBytes = 2048;
        scene.expose(
                "notes",
                open("n", "text"),
                3,
                i -> "{n: %d, text: '%s'}".formatted(i, "x".repeat(i == 1 ? 100_000 : 0)));

        Answer answer = scene.allPages(FIND, "notes", "sort: {n: 1}");

        assertThat(Canonical.TWINS.of(answer.rows())).isEqualTo(expected("{n: 0, text: ''}", "{n: 2, text: ''}"));
        assertThat(answer.replies()).anyMatch(reply -> reply.text().contains("passed over"));
    }

    @Test
    void aRandomPipelineOffersNoNextPage() {
        loadTies();

        for (String stage :
                List.of("{$sample: {size: 100}}", "{$set: {r: {$rand: {}}}}", "{$match: {$sampleRate: 0.9}}")) {
            assertThat(scene.call(AGGREGATE, "events", "pipeline: [" + stage + "]")
                            .page())
                    .containsKey("hasMore")
                    .doesNotContainKey("nextSkip");
        }
    }

    /** By default the values are few and long, but past the 16 MiB that MongoDB's own distinct can return. */
    @Test
    void distinctIsBoundedInTheDatabase() {
        int values = Integer.getInteger("porthole.distinctValues", 20_000);
        String padding = "x".repeat(20_000_000 / values);
        scene.expose("codes", ofAcme("code"));
        for (int start = 0; start < values; start += 10_000) {
            scene.collection("codes")
                    .insertMany(IntStream.range(start, start + 10_000)
                            .mapToObj(i -> BsonDocument.parse("{tenant: 'acme', code: '" + i + padding + "'}"))
                            .toList());
        }

        BsonDocument last = scene.call(DISTINCT, "codes", "field: 'code', skip: " + (values - 3))
                .page();

        assertThat(scene.rows(DISTINCT, "codes", "field: 'code'")).hasSize(50).doesNotHaveDuplicates();
        assertThat(last.getArray("values")).hasSize(3);
        assertThat(last.getBoolean("hasMore").getValue()).isFalse();
    }
}

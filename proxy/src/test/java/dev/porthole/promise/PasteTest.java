package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Tool;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A value from a reply finds its document again. */
class PasteTest extends SceneTestBase {
    @Test
    void aValueOfAnotherTypeThanTheDeclaredOnePastesBack() {
        scene.expose(
                "mixed",
                Scene.open("zip", "at") + ", fieldTypes: {zip: 'string', at: 'date'}",
                "{zip: '10001', at: 'unknown'}",
                "{zip: 10002, at: '2026-03-01'}",
                "{zip: '10002', at: {$date: '2026-03-01T00:00:00Z'}}");

        assertThat(scene.count("mixed", "{zip: 10002}")).isEqualTo(2);
        assertThat(scene.count("mixed", "{zip: {$ne: 10002}}")).isOne();
        assertThat(scene.count("mixed", "{$expr: {$eq: ['$at', '2026-03-01']}}"))
                .isEqualTo(2);
        assertThat(scene.count("mixed", "{at: 'unknown'}")).isOne();
        assertThat(scene.call(Tool.COUNT, "mixed", "filter: {at: 'yesterday'}").toString())
                .startsWith("REFUSED filter.at")
                .contains("of type date");
        // Here no empty answer would show the mistake.
        for (String stage :
                List.of("{$group: {_id: {$eq: ['$at', 'today']}}}", "{$facet: {all: [{$match: {at: 'today'}}]}}")) {
            assertThat(scene.call(Tool.AGGREGATE, "mixed", "pipeline: [" + stage + "]")
                            .text())
                    .contains("of type date");
        }
    }

    @Test
    void aDbRefIsFoundByItsParts() {
        String id = "6a9d01000000000000000005";
        scene.expose(
                "books",
                Scene.open("readers"),
                "{readers: [{$ref: 'users', $id: 1}, {$ref: 'teams', $id: 2}]}",
                "{readers: [{$ref: 'users', $id: 2}]}",
                "{readers: [{$ref: 'users', $id: {$oid: '" + id + "'}}]}");

        assertThat(scene.count("books", "{readers: {$elemMatch: {$id: 2}}}")).isEqualTo(2);
        assertThat(scene.count("books", "{readers: {$elemMatch: {$ref: 'users', $id: 2}}}"))
                .isOne();
        assertThat(scene.count("books", "{readers: {$elemMatch: {$id: {$in: [1, '" + id + "']}}}}"))
                .isEqualTo(2);
        assertThat(scene.count("books", "{readers: {$elemMatch: {$ref: {$ne: 'users'}}}}"))
                .isOne();
        assertThat(scene.count("books", "{readers: {$ref: 'users', $id: '" + id + "'}}"))
                .isOne();
        assertThat(scene.call(Tool.COUNT, "books", "filter: {readers: {$elemMatch: {$id: {$gt: 1}}}}")
                        .text())
                .contains("\"readers.$id\"");
    }
}

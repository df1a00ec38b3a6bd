package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.COUNT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.ofAcme;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Tool;
import dev.porthole.demo.process.Loopback;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call that gets no answer is told the cause, the place and the way out. */
class ErrorTest extends SceneTestBase {
    @BeforeEach
    void expose() {
        scene.expose(
                "orders",
                "allowedFields: ['status', 'total', 'at'], filterableFields: ['status', 'at'], sortableFields: ['at'],"
                        + " requiredFilter: {tenant: 'acme'}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            COUNT     | query: {status: 'open'}                              | query              | filter
            FIND      | filter: {at: {$date: 'soon'}}                        | filter.at          | $date
            FIND      | filter: {status: {$oid: 'xyz'}}                      | filter.status      | $oid
            FIND      | filter: '{status'                                    | filter             | JSON
            FIND      | limit: 'many'                                        | limit              | whole number
            FIND      | filter: {at: {$gte: {$toDate: '2026-03-01'}}}        | filter.at.$gte     | $expr
            FIND      | filter: {at: {$lte: '$$NOW'}}                        | filter.at.$lte     | $expr
            FIND      | filter: {status: {$ne: {$regex: '^p'}}}              | filter.status.$ne  | $not
            FIND      | filter: {status: {in: ['paid']}}                     | filter.status.in   | $in
            FIND      | filter: {status: {$regex: '/paid/i'}}                | filter.status      | $options
            AGGREGATE | pipeline: [{$group: {_id: 1, t: {$sum: 'total'}}}]   | pipeline[0].$group | $total
            FIND      | filter: {at: {$date: 'soon'}}                        | filter.at          | soon
            FIND      | skip: -1                                             | skip               | 0 or more
            FIND      | sort: {at: 'sideways'}                               | sort.at            | -1
            FIND      | filter: {stauts: 'open'}                             | filter.stauts      | status
            FIND      | filter: {status: {$regexp: 'a'}}                     | filter.status      | $regex
            FIND      | filter: {total: 5}                                   | filter.total       | status
            FIND      | sort: {total: 1}                                     | sort.total         | at
            FIND      | projection: {total: 0}                               | projection.total   | status
            FIND      | filter: {$text: {$search: 'a'}}                      | filter.$text       | $text
            DISTINCT  | filter: {}                                           | field              | field
            AGGREGATE | pipeline: [{$grop: {_id: null}}]                     | pipeline[0]        | $group
            AGGREGATE | pipeline: [{$set: {a: {$toUper: '$status'}}}]        | pipeline[0].$set.a | $toUpper
            AGGREGATE | pipeline: [{$unwind: {path: '$at', keepNull: true}}] | pipeline[0]        | keepNull
            AGGREGATE | pipeline: [{$group: {_id: 1, a: {$push: '$$ROOT'}}}] | pipeline[0].$group | $status
            AGGREGATE | pipeline: [{$count: 'rows'}, {$sort: {at: 1}}]       | pipeline[1].$sort  | rows
            AGGREGATE | pipeline: [{$geoNear: {near: [0, 0]}}]               | pipeline[0]        | $geoNear
            AGGREGATE | pipeline: [{$search: {}}]                            | pipeline[0]        | $search
            AGGREGATE | pipeline: [{$vectorSearch: {}}]                      | pipeline[0]        | $vectorSearch
            """)
    void aRefusalHasThePathAndWhatToWrite(Tool tool, String arguments, String path, String advice) {
        Reply reply = scene.call(tool, "orders", arguments);

        assertThat(reply.status()).as(reply.text()).isEqualTo(Reply.REFUSED);
        assertThat(reply.text()).startsWith(path).doesNotContain("acme", "tenant");
        assertThat(reply.text().substring(reply.text().indexOf(": "))).contains(advice);
    }

    @Test
    void aHiddenNameAndOneThatDoesNotExistGetTheSameWords() {
        for (String stage :
                List.of("{$match: {NAME: 1}}", "{$sort: {NAME: 1}}", "{$set: {a: '$NAME'}}", "{$unionWith: 'NAME'}")) {
            Reply hidden = scene.call(AGGREGATE, "orders", "pipeline: [" + stage.replace("NAME", "tenant") + "]");
            Reply absent = scene.call(AGGREGATE, "orders", "pipeline: [" + stage.replace("NAME", "tenanx") + "]");

            assertThat(hidden.status()).isEqualTo(Reply.REFUSED);
            assertThat(hidden.text()).isEqualTo(absent.text().replace("tenanx", "tenant"));
        }
    }

    @Test
    void anExpressionThatFailsOnVisibleDataSaysWhy() {
        scene.expose("orders", ofAcme("status"), "{tenant: 'acme', status: 'open'}");

        Reply reply = scene.call(AGGREGATE, "orders", "pipeline: [{$set: {a: {$multiply: ['$status', 2]}}}]");

        assertThat(reply.status()).isEqualTo(Reply.REJECTED);
        assertThat(reply.text()).contains("$multiply").doesNotContain("caused by");
    }

    @Test
    void aTimeoutSaysSo() {
        scene.timeout = Duration.ofSeconds(2);
        scene.expose("orders", ofAcme("n"), 2000, i -> "{tenant: 'acme', n: " + i + "}");
        String slow = "{$reduce: {input: {$range: ['$n', 400000]}, initialValue: 0, in: {$add: ['$$value', 1]}}}";

        Reply reply = scene.call(AGGREGATE, "orders", "pipeline: [{$group: {_id: " + slow + "}}]");

        // On a loaded machine the time can run out before there is a connection.
        assertThat(reply.status()).isIn("TIMEOUT", "UNAVAILABLE");
        assertThat(reply.text()).containsPattern("(?i)retry|again").doesNotContain("127.0.0.1");
    }

    @Test
    void anUnavailableDatabaseSaysWhetherToRetryButNotWhereItIs() {
        String port = String.valueOf(Loopback.freePort());
        scene.uri = "mongodb://127.0.0.1:" + port;
        scene.timeout = Duration.ofMillis(300);

        Reply reply = scene.call(FIND, "orders", "");

        assertThat(reply.status()).isEqualTo("UNAVAILABLE");
        assertThat(reply.text()).containsPattern("(?i)retry|again").doesNotContain("127.0.0.1", port);
    }

    @Test
    void largeQueriesAsUsersBringThemAreAnswered() {
        assertThat(scene.count("orders", "{status: {$in: " + repeated("'open'", 5000) + "}}"))
                .isZero();
        assertThat(scene.count("orders", "{$or: " + repeated("{status: 'open'}", 500) + "}"))
                .isZero();
        assertThat(scene.count("orders", nested(20))).isZero();
        assertThat(scene.rows(AGGREGATE, "orders", "pipeline: " + repeated("{$set: {a: 1}}", 50)))
                .isEmpty();
    }

    @Test
    void queriesPastALimitAreRefusedWithTheLimit() {
        assertThat(List.of(
                        scene.call(COUNT, "orders", "filter: {status: {$in: " + repeated("1", 200_000) + "}}"),
                        scene.call(COUNT, "orders", "filter: " + nested(300)),
                        scene.call(AGGREGATE, "orders", "pipeline: " + repeated("{$set: {a: 1}}", 2000))))
                .allSatisfy(reply -> {
                    assertThat(reply.status()).isEqualTo(Reply.REFUSED);
                    assertThat(reply.text()).containsPattern(": .*\\d\\d").hasSizeLessThan(2000);
                });
    }

    private static String repeated(String item, int times) {
        return Collections.nCopies(times, item).toString();
    }

    private static String nested(int depth) {
        return "{$and: [".repeat(depth) + "{status: 'open'}" + "]}".repeat(depth);
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.DISTINCT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.ofAcme;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.mongodb.client.MongoClient;
import dev.porthole.demo.mongo.LocalMongo;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;

/** Collections that compare text without regard to case. */
class CollationTest extends SceneTestBase {
    private static final BsonDocument CREATE =
            BsonDocument.parse("{create: 'tickets', collation: {locale: 'en', strength: 2}}");
    private static final String RULES = open("state") + ", requiredFilter: {state: {$ne: 'secret'}}";

    @Test
    void startingFromAMissingCollectionDoesNotWidenAScope() {
        scene.database().runCommand(CREATE);
        scene.expose("tickets", RULES, "{state: 'open'}", "{state: 'SECRET'}").expose("missing", open("state"));

        assertThat(scene.aggregate("missing", "{$unionWith: 'tickets'}")).isEqualTo(Scene.expected("{state: 'open'}"));
    }

    @Test
    void anAccountThatCannotListCollationsDoesNotWidenAScope() {
        try (LocalMongo secured = LocalMongo.startSecured()) {
            MongoClient root = secured.client();
            root.getDatabase(scene.name).runCommand(CREATE);
            for (String command : List.of(
                    "{insert: 'tickets', documents: [{state: 'open'}, {state: 'SECRET'}]}",
                    "{insert: 'plain', documents: [{state: 'open'}]}",
                    "{createRole: 'finder', roles: [], privileges: [{resource: {db: 'DB', collection: ''}, actions: ['find']}]}",
                    "{createUser: 'finder', pwd: 'finder', roles: ['finder']}")) {
                root.getDatabase(scene.name).runCommand(BsonDocument.parse(command.replace("DB", scene.name)));
            }
            scene.uri = "mongodb://finder:finder@" + secured.address() + "/" + scene.name;
            scene.expose("tickets", RULES).expose("plain", RULES).expose("missing", RULES);

            assertThat(scene.call(AGGREGATE, "plain", "pipeline: [{$unionWith: 'tickets'}]")
                            .text())
                    .contains("collation");
            assertThat(scene.aggregate("plain", "{$unionWith: 'missing'}")).hasSize(1);
        }
    }

    @Test
    void anExpressionOnATimeSeriesKeepsItsCollation() {
        assumeTrue(server().cluster() == null, "a time series is not sharded by _id");
        String reading = "{ts: {$date: '2026-01-01T00:00:00Z'}, n: %d, state: '%s'}";
        for (String name : List.of("scoped", "whole")) {
            scene.database()
                    .runCommand(CREATE.clone()
                            .append("create", new BsonString(name))
                            .append("timeseries", BsonDocument.parse("{timeField: 'ts'}")));
            String rules = name.equals("whole")
                    ? open("n", "state")
                    : open("n") + ", requiredFilter: {$expr: {$ne: ['$state', 'secret']}}";
            scene.expose(name, rules, reading.formatted(1, "open"), reading.formatted(2, "Secret"));
        }

        assertThat(scene.rows(FIND, "scoped", "")).isEqualTo(Scene.expected("{n: 1}"));
        assertThat(scene.count("scoped", "{n: {$gt: 0}}")).isOne();
        assertThat(scene.aggregate("scoped", "{$group: {_id: '$n'}}")).isEqualTo(Scene.expected("{_id: 1}"));
        assertThat(scene.aggregate("whole", "{$match: {n: 0}}", "{$unionWith: 'scoped'}"))
                .isEqualTo(Scene.expected("{n: 1}"));
        assertThat(scene.count("whole", "{$expr: {$eq: ['$state', 'secret']}}")).isOne();
        assertThat(scene.count("whole", "{n: 2, $expr: {$eq: ['$state', 'secret']}}"))
                .isOne();
        assertThat(scene.aggregate(
                        "whole", "{$set: {x: {$eq: ['$state', 'secret']}}}", "{$match: {x: true}}", "{$count: 'c'}"))
                .isEqualTo(Scene.expected("{c: 1}"));
        assertThat(scene.aggregate(
                        "whole", "{$group: {_id: '$state'}}", "{$match: {$expr: {$eq: ['$_id', 'secret']}}}"))
                .isEqualTo(Scene.expected("{_id: 'Secret'}"));
    }

    @Test
    void anAccountThatListsOnlyIndexesKeepsTheCollationOfATimeSeries() {
        try (LocalMongo secured = LocalMongo.startSecured()) {
            String reading = "{ts: {$date: '2026-01-01T00:00:00Z'}, m: 1, state: '%s'}";
            for (String command : List.of(
                    "{create: 'series', timeseries: {timeField: 'ts', metaField: 'm'}, collation: {locale: 'en', strength: 2}}",
                    "{createIndexes: 'series', indexes: [{name: 'i', key: {m: 1}}]}",
                    "{insert: 'series', documents: [" + reading.formatted("open") + ", " + reading.formatted("Secret")
                            + "]}",
                    "{createRole: 'lister', roles: [], privileges: [{resource: {db: 'DB', collection: ''}, actions: ['find', 'listIndexes']}]}",
                    "{createUser: 'lister', pwd: 'lister', roles: ['lister']}")) {
                secured.client()
                        .getDatabase(scene.name)
                        .runCommand(BsonDocument.parse(command.replace("DB", scene.name)));
            }
            scene.uri = "mongodb://lister:lister@" + secured.address() + "/" + scene.name;
            scene.expose("series", open("m") + ", requiredFilter: {$expr: {$ne: ['$state', 'secret']}}");

            assertThat(scene.count("series", "{}")).isOne();
        }
    }

    @Test
    void anIndexOfAnotherCollationDoesNotRankByTheScopesSpelling() {
        scene.database().runCommand(CREATE);
        scene.expose(
                "tickets",
                ofAcme("_id", "n", "s"),
                "{_id: 1, n: 1, s: 'x', tenant: 'acme'}",
                "{_id: 2, n: 1, s: 'X', tenant: 'ACME'}");
        scene.database()
                .runCommand(
                        BsonDocument.parse(
                                "{createIndexes: 'tickets', indexes: [{name: 'i', key: {n: 1, tenant: 1}, collation: {locale: 'simple'}}]}"));

        assertThat(scene.call(DISTINCT, "tickets", "field: 's', filter: {n: 1}").text())
                .contains("[\"x\"]");
    }

    @Test
    void rowsThatDifferOnlyInCaseEachComeOnce() {
        scene.database().runCommand(CREATE);
        scene.expose(
                "tickets",
                open("state"),
                16,
                i -> "{state: '%c%c%c%c'}"
                        .formatted(
                                "aA".charAt(i & 1),
                                "bB".charAt(i >> 1 & 1),
                                "cC".charAt(i >> 2 & 1),
                                "dD".charAt(i >> 3)));

        assertThat(scene.allPages(AGGREGATE, "tickets", "pipeline: [{$set: {z: 1}}, {$sort: {z: 1}}], limit: 3")
                        .rows())
                .hasSize(16)
                .doesNotHaveDuplicates();
    }
}

package dev.porthole.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoDatabase;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Launcher.Finished;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Project;
import io.modelcontextprotocol.client.McpSyncClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyCommandsIT {
    private static final String VISITS = "'database': 'clinic', 'collection': 'visits'";
    private static final String SCOPED = Clinic.policy("""
            'allowedFields': ['bookedAt', 'fee'], 'filterableFields': ['bookedAt'], 'sortableFields': ['bookedAt'],
            'requiredFilter': {'orgId': {'$claim': 'org'}, 'deleted': {'$ne': true}}""");

    private static LocalMongo mongo;
    private static String reader;

    @BeforeAll
    static void start() {
        mongo = LocalMongo.startSecured();
        Clinic.load(mongo);
        reader = mongo.createReader("reader", Clinic.DATABASE);
    }

    @AfterAll
    static void stop() {
        mongo.close();
    }

    private static Launcher launcher() {
        return Launcher.of(reader, Clinic.DATABASE);
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    /** Each as "severity code field". */
    private static List<String> findings(Finished command) {
        return BsonDocument.parse(command.stdout()).getArray("findings").stream()
                .map(BsonValue::asDocument)
                .map(finding -> String.join(
                                " ", text(finding, "severity"), text(finding, "code"), text(finding, "field"))
                        .strip())
                .toList();
    }

    private static String text(BsonDocument document, String key) {
        return document.getString(key, new BsonString("")).getValue();
    }

    @Test
    void aNewUserGoesFromTheArchiveToAnAnswer(@TempDir Path home) throws Exception {
        Path archive;
        try (var archives =
                Files.newDirectoryStream(Project.root().resolve("mcp-frontend/target"), "porthole-*.tar.gz")) {
            archive = archives.iterator().next();
        }
        assertThat(new ProcessBuilder("tar", "xzf", archive.toString(), "--strip-components=1", "-C", home.toString())
                        .start()
                        .waitFor())
                .isZero();
        assertThat(home.resolve("policy.schema.json")).exists();
        Launcher porthole = launcher().program(home.resolve("bin/porthole")).set("LC_ALL", "C");

        Finished init = porthole.run("init");
        assertThat(init.status()).as(init.stderr()).isZero();
        assertThat(init.stderr()).contains("Sampling clinic.visits (2 of 3)", "looks like a tenant key");
        assertThat(init.stdout() + init.stderr()).doesNotContain(Clinic.MARK, "2026");
        porthole.policy(Files.writeString(home.resolve("policy.json"), init.stdout()));

        Finished check = porthole.run("check");
        assertThat(check.status()).as(check.stdout()).isZero();
        assertThat(check.stdout())
                .contains("clinic.visits", "room.étage", "Passed: 0 errors")
                .doesNotContain(Clinic.MARK);

        try (Porthole server = porthole.stdio()) {
            Reply reply = server.call("find", "{" + VISITS + ", filter: {bookedAt: {$gte: '2026-03-28'}}}");

            assertThat(reply.text()).contains("\"returned\":2", "\"étage\":2").doesNotContain("example.com", "doorPin");
        }
    }

    @Test
    void initDraftsTypesAndIndexedFieldsAndListsWhatItLeftOut() {
        Finished init = launcher().run("init", "--json", "--quiet");

        BsonDocument collections = BsonDocument.parse(init.stdout())
                .getDocument("policy")
                .getDocument("databases")
                .getDocument("clinic")
                .getDocument("collections");
        assertThat(collections).containsOnlyKeys("rooms", "visits");
        BsonDocument visits = collections.getDocument("visits");
        assertThat(visits).isEqualTo(BsonDocument.parse("""
                {allowedFields: ['_id', 'orgId', 'bookedAt', 'fee', 'room.wing', 'room.étage', 'deleted'],
                 filterableFields: ['_id', 'orgId', 'bookedAt', 'room.wing'],
                 sortableFields: ['_id', 'orgId', 'bookedAt'],
                 fieldTypes: {_id: 'objectId', orgId: 'string', bookedAt: 'date', fee: 'decimal',
                              'room.wing': 'string', 'room.étage': 'int', deleted: 'bool'}}"""));
        assertThat(findings(init))
                .contains(
                        "note sensitive room.doorPin",
                        "note sensitive contact",
                        "note sensitive passwordHash",
                        "note keys-are-data seenBy",
                        "note keys-are-data share",
                        "warning tenant-key orgId",
                        "warning soft-delete-key deleted");
        assertThat(init.stdout()).doesNotContain(Clinic.MARK);
        assertThat(init.stderr()).doesNotContain("Sampling");
    }

    @Test
    void theTimeOfATimeSeriesCountsAsIndexed() {
        MongoDatabase ward = mongo.client().getDatabase("ward");
        ward.runCommand(BsonDocument.parse("{create: 'pulses', timeseries: {timeField: 'at'}}"));
        ward.getCollection("pulses", BsonDocument.class)
                .insertOne(BsonDocument.parse("{at: {$date: '2026-03-01T09:00:00Z'}, rate: 61}"));
        Launcher porthole = Launcher.of(mongo.createReader("ward", "ward"), "ward");

        String draft = porthole.run("init").stdout();

        BsonDocument pulses = BsonDocument.parse(draft)
                .getDocument("databases")
                .getDocument("ward")
                .getDocument("collections")
                .getDocument("pulses");
        assertThat(pulses.getArray("filterableFields")).containsExactly(new BsonString("at"));
        assertThat(pulses.getArray("sortableFields")).containsExactly(new BsonString("at"));
        assertThat(findings(porthole.policy(draft).run("check", "--json"))).isEmpty();
    }

    @Test
    void checkPassesASoundPolicyWithoutAFinding() {
        Finished check = launcher().policy(SCOPED).run("check", "--json", "--strict", "--sample", "1");

        assertThat(findings(check)).isEmpty();
        assertThat(check.status()).isZero();
    }

    @Test
    void checkPassesTextThatAScopeReadsAsTheStoredType() {
        String policy = Clinic.policy("""
                'allowedFields': ['fee'], 'requiredFilter': {'orgId': {'$claim': 'org'}, 'deleted': {'$ne': true},
                'bookedAt': {'$gte': {'$claim': 'since'}}, '$nor': [{'bookedAt': {'$claim': 'day'}}],
                'room.étage': {'$ne': '3'}}""");

        assertThat(findings(launcher().policy(policy).run("check", "--json"))).isEmpty();
    }

    @Test
    void checkFindsWhatOnlyTheDataShows() {
        String policy = Clinic.policy("""
                'allowedFields': ['bookedAt', 'fee', 'room.wng', 'contact'], 'filterableFields': ['fee'],
                'fieldTypes': {'bookedAt': 'string', 'embargo': 'bool'}, 'masks': {'fee': 'year'},
                'requiredFilter': {'deletd': {'$ne': true}, 'deleted': false, 'room.étage': '2', 'embargo': null}},
                'vists': {'allowedFields': ['a']}, 'waitlist': {'allowedFields': ['a']""");

        Finished check = launcher().policy(policy).run("check", "--json");

        assertThat(check.status()).isEqualTo(1);
        assertThat(findings(check))
                .containsExactlyInAnyOrder(
                        "error missing-collection",
                        "error missing-field room.wng",
                        "error missing-scope-key deletd",
                        "error wrong-type bookedAt",
                        "error false-trap deleted",
                        "error scope-type room.étage",
                        "warning missing-scope-key embargo",
                        "warning no-index fee",
                        "warning mask-type fee",
                        "warning tenant-key orgId",
                        "warning empty",
                        "note sensitive contact");
        assertThat(check.stdout()).contains("Did you mean \\\"deleted\\\"?", "Did you mean \\\"visits\\\"?");
    }

    @Test
    void checkFindsAnAccountThatCanWriteOrCannotListIndexes() {
        String uri = mongo.createReader("narrow", Clinic.DATABASE);
        BsonDocument user = mongo.client()
                .getDatabase("admin")
                .runCommand(
                        BsonDocument.parse("{usersInfo: {forAllDBs: true}, filter: {user: 'narrow'}}"),
                        BsonDocument.class)
                .getArray("users")
                .get(0)
                .asDocument();
        MongoDatabase clinic = mongo.client().getDatabase(Clinic.DATABASE);
        clinic.runCommand(BsonDocument.parse("""
                {createRole: 'clerk', roles: [],
                 privileges: [{resource: {db: 'clinic', collection: 'visits'}, actions: ['find', 'insert']}]}"""));
        mongo.client()
                .getDatabase(text(user, "db"))
                .runCommand(BsonDocument.parse("{updateUser: 'narrow', roles: [{role: 'clerk', db: 'clinic'}]}"));

        Finished check = Launcher.of(uri, Clinic.DATABASE).policy(SCOPED).run("check", "--json", "--strict");

        assertThat(findings(check)).containsExactly("warning can-write", "warning cannot-list-indexes");
        assertThat(check.status()).isEqualTo(1);
    }

    @Test
    void checkNeedsOnlyTheFileToShowWhoSeesWhat(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("policy.json"), json("""
                {'version': 1, 'databases': {'clinic': {'collections': {'visits':
                  {'allowedFields': ['fee', 'bookedAt'], 'requiredFilter': {'deleted': false}}}}},
                 'roles': [{'name': 'desk', 'when': {'team': 'desk'}, 'databases': {'clinic': {'collections': {'visits':
                  {'masks': {'bookedAt': 'year'}, 'requiredFilter': {'orgId': {'$claim': 'org'}}}}}}}]}"""), UTF_8);

        Finished check = new Launcher().run("check", file.toString());

        assertThat(check.status()).isZero();
        assertThat(check.stdout())
                .contains("warning: clinic.visits, deleted: false also hides")
                .startsWith("""
                Role desk (team has desk):
                  COLLECTION     FIELDS                      DOCUMENTS
                  clinic.visits  fee, bookedAt (mask: year)  {"deleted":false}
                                                             {"orgId":{"$claim":"org"}}
                """);
    }

    @Test
    void checkReportsEveryMistakeOfTheFileAndOfItsOperators() {
        String policy = Clinic.policy(
                "'allowedFields': ['fee'], 'mask': {}, 'requiredFilter': {'$where': '1', 'a': {'$nee': 1}}");

        Finished check = launcher().policy(policy).run("check", "--offline");

        assertThat(check.status()).isEqualTo(1);
        assertThat(check.stdout())
                .contains("visits.mask:", "requiredFilter.$where:", "requiredFilter.a.$nee:", "3 errors");
    }

    @Test
    void anUnreachableServerAndAWrongCommandLineHaveTheirOwnStatus() {
        Launcher down = Launcher.of("mongodb://" + Loopback.HOST + ":" + Loopback.freePort(), Clinic.DATABASE)
                .set("MONGODB_CONNECT_TIMEOUT_MS", "300");

        Finished init = down.run("init", "--json");

        assertThat(init.status()).isEqualTo(3);
        assertThat(BsonDocument.parse(init.stdout())).containsOnlyKeys("error");
        assertThat(down.run("init", "--sample", "0").status()).isEqualTo(2);
    }

    @Test
    void explainShowsTheCommandThatThenReachesMongoDb() {
        String arguments =
                json("{" + VISITS + ", 'filter': {'bookedAt': {'$gte': '2026-03-20'}}, 'sort': {'bookedAt': -1}}");
        Launcher porthole = launcher().policy(SCOPED).set("MCP_CALLER_CLAIMS", json("{'org': 'qzx-1'}"));
        MongoDatabase clinic = mongo.client().getDatabase(Clinic.DATABASE);

        BsonDocument explained =
                BsonDocument.parse(porthole.run("explain", "find", arguments).stdout());

        clinic.runCommand(BsonDocument.parse("{profile: 2}"));
        try (Porthole server = porthole.stdio()) {
            assertThat(server.call("find", arguments).isError()).isFalse();
        } finally {
            clinic.runCommand(BsonDocument.parse("{profile: 0}"));
        }
        BsonDocument profiled = clinic.getCollection("system.profile", BsonDocument.class)
                .find(new BsonDocument("command." + explained.getFirstKey(), new BsonString("visits")))
                .first();
        BsonDocument sent = BsonDocument.parse(profiled.getDocument("command").toJson());
        for (BsonDocument command : List.of(sent, explained)) {
            List.of("maxTimeMS", "lsid", "$db", "comment").forEach(command::remove);
        }
        assertThat(explained).isEqualTo(sent);
        assertThat(explained.toJson()).contains("qzx-1");
    }

    @Test
    void explainShowsARefusalAndTheScopeThatLacksItsClaim() {
        Launcher offline = new Launcher().policy(SCOPED);

        Finished hidden = offline.run(
                "explain",
                "count",
                json("{" + VISITS + ", 'filter': {'contact': 1}}"),
                "--claims",
                json("{'org': 'a'}"),
                "--json");
        Finished anonymous = offline.run("explain", "count", json("{" + VISITS + "}"));

        assertThat(hidden.status()).isEqualTo(1);
        assertThat(text(BsonDocument.parse(hidden.stdout()), "path")).isEqualTo("filter.contact");
        assertThat(anonymous.status()).isEqualTo(1);
        assertThat(anonymous.stdout()).contains("clinic.visits: {\"orgId\":{\"$claim\":\"org\"}");
    }

    @Test
    void aNewTokenLogsInWithItsClaims(@TempDir Path folder) throws IOException {
        BsonDocument made = BsonDocument.parse(new Launcher()
                .run("token", "desk", "--claims", json("{'org': 'qzx-1'}"), "--expires", "30d", "--json")
                .stdout());
        String entry = made.getDocument("entry").toJson();
        Path tokens =
                Files.writeString(folder.resolve("tokens.json"), json("{'version': 1, 'tokens': [") + entry + "]}");
        assertThat(entry).contains("expires").doesNotContain(text(made, "token"));

        try (Porthole server = launcher()
                        .policy(SCOPED)
                        .set("MCP_AUTH_TOKENS_PATH", tokens.toString())
                        .http();
                McpSyncClient client = server.client(text(made, "token"))) {
            assertThat(Reply.of(client, "count", "{" + VISITS + "}").text()).isEqualTo("{\"count\":20}");
        }
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Supplier;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an account cannot list, or MongoDB fails to say, is taken as the worst case, and never kept as a fact. */
class MetadataTest extends SceneTestBase {
    private static final int LOCK_TIMEOUT = 24;
    private static final int UNAUTHORIZED = 13;
    private static final String UNION = "pipeline: [{$unionWith: 'tickets'}]";
    private static final String JOIN =
            "{$lookup: {from: 'customers', localField: 'email', foreignField: 'email', as: 'c'}}";

    @Override
    Server server() {
        return Server.withAccounts();
    }

    private void create(String collection, String options) {
        scene.database().runCommand(BsonDocument.parse("{create: '" + collection + "', " + options + "}"));
    }

    private void exposeTickets() {
        create("tickets", "collation: " + View.COLLATION);
        scene.expose(
                "tickets",
                open("n") + ", requiredFilter: {label: {$ne: 'secret'}, tenant: {$claim: 'org'}}",
                "{n: 1, tenant: 'acme'}",
                "{n: 2, tenant: 'acme', label: 'Secret'}",
                "{n: 3, tenant: 'ACME'}");
        scene.expose("plain", open("n"), "{n: 0}").as("{org: 'acme'}");
    }

    /** Its _id repeats, and so settles no tie. */
    private void exposeView() {
        scene.expose("raw", open("n"), 40, i -> "{n: " + i + "}");
        create("view", "viewOn: 'raw', pipeline: [{$set: {_id: 1}}]");
        scene.expose("view", open("n"));
    }

    private <T> T failing(String mode, int code, List<String> commands, Supplier<T> call) {
        MetadataFault fault = new MetadataFault(server(), mode, code, commands);
        try (fault) {
            return call.get();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCollectionThatCannotBeDescribedIsReadAsIfCollatedAndIsNotJoined(Account account) {
        scene.uri = server().uri(account);
        exposeTickets();

        List<Reply> replies = failing(
                "'alwaysOn'",
                LOCK_TIMEOUT,
                MetadataFault.COMMANDS,
                () -> List.of(scene.call(FIND, "tickets", ""), scene.call(AGGREGATE, "plain", UNION)));

        assertThat(Canonical.TWINS.of(replies.get(0).rows())).isEqualTo(expected("{n: 1}"));
        assertThat(replies.get(1).toString()).startsWith("UNAVAILABLE").contains("Try again");
        assertThat(scene.call(AGGREGATE, "plain", UNION).text()).contains("another collation");
    }

    @Test
    void aCollationThatIsRefusedIsUnknownAndIsAskedForAgain() {
        exposeTickets();

        assertThat(failing(
                                "'alwaysOn'",
                                UNAUTHORIZED,
                                MetadataFault.COMMANDS,
                                () -> scene.call(AGGREGATE, "plain", UNION))
                        .text())
                .contains("does not tell");
        assertThat(scene.call(AGGREGATE, "plain", UNION).text()).contains("another collation");
    }

    @Test
    void oneFailureIsNotNoticed() {
        exposeView();

        Answer pages = failing(
                "{times: 1}", LOCK_TIMEOUT, List.of("listCollections"), () -> scene.allPages(FIND, "view", "limit: 7"));

        assertThat(pages.rows()).hasSize(40).doesNotHaveDuplicates();
    }

    @Test
    void noPageIsGivenInAnOrderThatTheNextMayNotHave() {
        exposeView();

        assertThat(failing(
                                "'alwaysOn'",
                                LOCK_TIMEOUT,
                                MetadataFault.COMMANDS,
                                () -> scene.call(FIND, "view", "limit: 7"))
                        .status())
                .isEqualTo("UNAVAILABLE");
        assertThat(scene.allPages(FIND, "view", "limit: 7").rows()).hasSize(40).doesNotHaveDuplicates();
    }

    @Test
    void aPlanNamesTheCollationOfACollectionAndOfAView() {
        create("orders", "collation: " + View.COLLATION);
        create("beneath", "collation: " + View.COLLATION);
        create(
                "customers",
                "viewOn: 'beneath', pipeline: [{$set: {collation: {locale: 'fr'}}}], collation: " + View.COLLATION);
        scene.expose("orders", open("email"), "{email: 'Bo@x.test'}")
                .expose("beneath", open("email"), "{email: 'bo@x.test'}")
                .expose("customers", open("email"));

        List<String> joined = failing(
                "'alwaysOn'",
                UNAUTHORIZED,
                List.of("listIndexes", "listCollections"),
                () -> scene.aggregate("orders", JOIN, "{$project: {n: {$size: '$c'}}}"));

        assertThat(joined).isEqualTo(expected("{n: 1}"));
    }

    @ParameterizedTest
    @EnumSource
    void aJoinWithinOneCollationKeepsItsMatches(Account account) {
        scene.uri = server().uri(account);
        create("orders", "collation: " + View.COLLATION);
        create("customers", "collation: " + View.COLLATION);
        scene.expose("orders", open("email"), "{email: 'Bo@x.test'}")
                .expose("customers", open("email"), "{email: 'bo@x.test'}");

        assertThat(scene.aggregate("orders", JOIN, "{$project: {n: {$size: '$c'}}}"))
                .isEqualTo(expected("{n: 1}"));
    }
}

package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.readAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SrvTest {
    /** Under this name the loopback address is a host of the same domain, and needs no lookup of its own. */
    private static final String NAME = "cluster.0.0.1";

    private static final String SERVICE = "_mongodb._tcp." + NAME;
    private static final String ROUTER = "maxWireVersion: 21, msg: 'isdbgrid'";

    @AutoClose
    private final MockDns dns = new MockDns();

    SrvTest() throws IOException {}

    @Test
    void routersAreFollowedAsTheRecordChangesAndKeptWhileItIsMissing() throws IOException {
        try (MockMongo first = new MockMongo(ROUTER);
                MockMongo second = new MockMongo(ROUTER);
                PoolClient client =
                        new PoolClient("mongodb+srv://" + NAME + "/?tls=false&readPreference=nearest", dns)) {
            Waiting.until("the name was looked up in vain", () -> dns.queries.get() > 0);
            dns.srv(SERVICE, first.address());
            client.read(readAll("few"));
            assertThat(first.lastRead.get("$readPreference")).isEqualTo(BsonDocument.parse("{mode: 'nearest'}"));

            dns.srv(SERVICE, second.address());
            Waiting.until("the first router is let go", () -> first.hangUps.get() == 1);
            dns.srv(SERVICE);
            int queries = dns.queries.get();
            Waiting.until("the name was polled again", () -> dns.queries.get() > queries + 1);

            client.read(readAll("few"));
            assertThat(first.reads).hasValue(1);
            assertThat(second.reads).hasValue(1);
        }
    }

    @Test
    void theTxtRecordGivesOptionsThatTheUriDoesNot() {
        dns.srv(SERVICE, "127.0.0.1:1");
        dns.txt(NAME, "replicaSet=at|las&authSource=users");

        ClusterUri uri = seeds("user:secret@" + NAME + "/shop?replicaSet=mine").uri();

        assertThat(uri.replicaSet()).isEqualTo("mine");
        assertThat(uri.credential().getSource()).isEqualTo("users");
        assertThat(uri.usesTls()).isTrue();
        assertThat(seeds(NAME).uri().replicaSet()).isEqualTo("atlas");
    }

    @Test
    void theTxtRecordCannotTurnTlsOff() {
        dns.srv(SERVICE, "127.0.0.1:1");
        dns.txt(NAME, "tls=false");

        assertThatThrownBy(() -> seeds("user:secret@" + NAME))
                .hasMessageContainingAll("DNS lookup failed", "TXT")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource({
        "db.shop.test, a.other.test",
        "db.shop.test, a.myshop.test",
        "db.shop.test, shop.test",
        "shop.test, a.other.test",
        "shop.test, shop.test"
    })
    void aTargetOutsideTheDomainIsRefused(String name, String target) {
        dns.srv("_mongodb._tcp." + name, target + ":27017");

        assertThatThrownBy(() -> seeds(name)).hasMessageContaining("outside its domain");
    }

    private SrvRecords.Seeds seeds(String afterScheme) {
        return new SrvRecords(ClusterUri.parse("mongodb+srv://" + afterScheme), dns.resolver()).seeds();
    }
}

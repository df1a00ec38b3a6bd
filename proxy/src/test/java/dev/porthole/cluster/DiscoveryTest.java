package dev.porthole.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ReadPreference;
import com.mongodb.ServerAddress;
import com.mongodb.connection.ServerDescription;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

/** Where discovery goes beyond the specification. It opens no socket, so its hosts are only names. */
class DiscoveryTest {
    private final ClusterUri uri = ClusterUri.parse("mongodb://a/?replicaSet=rs");
    private final Discovery discovery = new Discovery(uri, uri.hosts());

    private void answer(String host, String fields) {
        discovery.update(Descriptions.of(
                new ServerAddress(host), BsonDocument.parse("{ok: 1, maxWireVersion: 21, " + fields + "}"), 0));
    }

    private void member(String host, String primary, String fields) {
        answer(
                host,
                "setName: 'rs', setVersion: 1, hosts: ['a:27017', 'b:27017', 'c:27017'], primary: '%s:27017', %s"
                        .formatted(primary, fields));
    }

    private void leads(String host, int election) {
        member(host, host, "isWritablePrimary: true, electionId: {$oid: '%024d'}".formatted(election));
    }

    private void follows(String host, String primary) {
        member(host, primary, "secondary: true");
    }

    private void vanishes(String host) {
        discovery.update(Descriptions.unknown(new ServerAddress(host)));
    }

    private List<String> primaries() {
        return discovery.servers().values().stream()
                .filter(ServerDescription::isPrimary)
                .map(server -> server.getAddress().getHost())
                .toList();
    }

    @Test
    void aDeposedPrimaryIsNotBelievedOnWhatMembersSaidBeforeTheElection() {
        leads("a", 1);
        follows("c", "a");
        leads("b", 2);
        vanishes("b");

        leads("a", 1);

        assertThat(primaries()).isEmpty();
        assertThat(Shortage.describe(discovery, ReadPreference.primary()))
                .contains("older election", "rebuilt")
                .doesNotContain("readPreference");
    }

    @Test
    void anOlderElectionNeverDisplacesANewerPrimaryThatAnswers() {
        leads("a", 2);
        follows("c", "b");

        leads("b", 1);

        assertThat(primaries()).containsExactly("a");
    }

    @Test
    void anOlderElectionIsBelievedOnceMostMembersFollowIt() {
        leads("a", 9);
        vanishes("a");
        leads("b", 1);
        assertThat(primaries()).isEmpty();

        follows("c", "b");
        leads("b", 1);

        assertThat(primaries()).containsExactly("b");
        assertThat(discovery.rebuilds()).isOne();
    }

    @Test
    void aSeedThatWasAStandaloneForAWhileIsAskedAgain() {
        answer("a", "isWritablePrimary: true");
        assertThat(discovery.servers()).isEmpty();

        assertThat(discovery.reseed()).isTrue();
        leads("a", 1);

        assertThat(primaries()).containsExactly("a");
        assertThat(discovery.reseed()).isFalse();
    }
}

package dev.porthole.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryAccountTest {
    private static final int MIB = 1 << 20;

    private long now;
    private final MemoryAccount account = new MemoryAccount(64 * MIB, () -> now);

    @Test
    void thePartyThatHoldsMostLosesItsOldestConnections() {
        EmbeddedChannel oldAndLarge = connect("ann", 40 * MIB);
        List<EmbeddedChannel> flood = Stream.generate(() -> connect(Holding.STRANGERS, MIB))
                .limit(200)
                .toList();

        assertThat(isOpen(oldAndLarge)).isTrue();
        assertThat(flood.subList(0, 170)).noneMatch(MemoryAccountTest::isOpen);
        assertThat(flood.subList(185, 200)).allMatch(MemoryAccountTest::isOpen);
        assertThat(account.used()).isLessThanOrEqualTo(account.budget());
    }

    @Test
    void aLargeCallTakesRoomFromStrangersAndIsNeverDroppedForThem() {
        EmbeddedChannel stranger = connect(Holding.STRANGERS, 40 * MIB);

        assertThat(account.tryReserve("ann", 40 * MIB)).isTrue();

        assertThat(isOpen(stranger)).isFalse();
        assertThat(isOpen(connect(Holding.STRANGERS, 30 * MIB))).isFalse();
        assertThat(account.used()).isEqualTo(40 * MIB);
    }

    @Test
    void aLargeCallTakesNoRoomFromACallerWhoHoldsLess() {
        EmbeddedChannel fleet = connect("bob", 30 * MIB);

        assertThat(account.tryReserve("ann", 40 * MIB)).isFalse();
        assertThat(account.tryReserve("ann", 30 * MIB)).isTrue();

        assertThat(isOpen(fleet)).isTrue();
    }

    @Test
    void aConnectionThatRunsACallGoesLast() {
        EmbeddedChannel calling = new EmbeddedChannel();
        Holding holding = account.open(calling, 2 * MIB);
        holding.serve("ann");
        holding.setRunsCall(true);

        IntStream.range(0, 100).forEach(n -> connect("ann", MIB));

        assertThat(account.dropped()).isPositive();
        assertThat(isOpen(calling)).isTrue();
    }

    @Test
    void aConnectionInDoubtGoesBeforeAnOlderOneThatAwaitsItsCheck() {
        EmbeddedChannel unchecked = connect(Holding.STRANGERS, MIB);
        for (int n = 0; n < 200; n++) {
            now++;
            Holding holding = account.open(new EmbeddedChannel(), MIB);
            holding.doubt();
        }

        assertThat(account.dropped()).isGreaterThan(100);
        assertThat(isOpen(unchecked)).isTrue();
    }

    @Test
    void oneCallersCallsLeaveRoomForAnothers() {
        assertThat(account.tryReserve("ann", account.roomForLargeCalls())).isTrue();
        assertThat(account.tryReserve("ann", MemoryAccount.ORDINARY_CALL + 1)).isFalse();
        int ordinary = 0;
        while (account.tryReserve("ann", MemoryAccount.ORDINARY_CALL)) {
            ordinary++;
        }

        assertThat(ordinary).isEqualTo(32);
        assertThat(account.tryReserve("bob", MIB)).isTrue();
    }

    @Test
    void aClosedConnectionHoldsNothing() {
        EmbeddedChannel channel = new EmbeddedChannel();
        Holding holding = account.open(channel, 0);
        holding.set(Holding.Part.REPLY, MIB);

        channel.close();
        holding.set(Holding.Part.REPLY, 0);

        assertThat(account.used()).isZero();
    }

    private EmbeddedChannel connect(String party, int bytes) {
        now++;
        EmbeddedChannel channel = new EmbeddedChannel();
        Holding holding = account.open(channel, 0);
        holding.serve(party);
        holding.set(Holding.Part.REQUEST, bytes);
        return channel;
    }

    private static boolean isOpen(EmbeddedChannel channel) {
        channel.runPendingTasks();
        return channel.isOpen();
    }
}

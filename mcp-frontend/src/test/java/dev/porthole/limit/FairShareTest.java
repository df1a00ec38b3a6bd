package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class FairShareTest {
    private static final int NARROWEST = 2;
    private static final int WIDEST = 75;

    private long now;
    private final FairShare share = new FairShare(NARROWEST, WIDEST, () -> now);
    private final Agent first = new Agent("first");
    private final Agent second = new Agent("second");

    @Test
    void aFloodOfSlowCallsStaysNarrowAndAnotherCallerDoesNotWait() {
        first.ask(500);
        first.rounds(5, 2000);
        second.ask(1);

        assertThat(first.running).hasSize(NARROWEST);
        assertThat(second.running).hasSize(1);
    }

    @Test
    void aLoneCallerSoonHasAllItsOrdinaryCallsRunning() {
        first.ask(32);

        first.rounds(4, 300);

        assertThat(first.running).hasSize(32);
        assertThat(share.waiting()).isZero();
    }

    @Test
    void noCallerEverHasTheWholePool() {
        first.ask(400);

        first.rounds(20, 1);

        assertThat(first.running).hasSize(WIDEST);
    }

    @Test
    void companyNarrowsACallerWhoseCallsAreMiddling() {
        first.ask(32);
        first.rounds(4, 300);

        second.ask(1);
        first.rounds(2, 300);

        assertThat(first.running).hasSize(NARROWEST);
    }

    @Test
    void companyLeavesACallerWithQuickCallsWide() {
        second.ask(1);
        first.ask(32);

        first.rounds(5, 10);

        assertThat(first.running).hasSize(32);
    }

    @Test
    void aWideWindowAdmitsNoMoreWhileSlowCallsDragOn() {
        first.ask(32);
        first.rounds(4, 1);
        while (first.running.size() > NARROWEST) {
            first.running.remove().end(true);
        }

        now += MILLISECONDS.toNanos(2000);
        first.ask(10);

        assertThat(first.running).hasSize(NARROWEST);
    }

    @Test
    void aWideWindowFullOfSlowCallsIsTakenBackOnlyForAnotherCaller() {
        first.ask(32);
        first.rounds(4, 1);
        now += MILLISECONDS.toNanos(2000);
        share.sweep();
        assertThat(first.running).hasSize(32);

        second.ask(1);
        share.sweep();

        assertThat(first.running).hasSize(NARROWEST);
        assertThat(share.waiting()).isEqualTo(32 - NARROWEST);
    }

    @Test
    void aWindowIsNarrowAgainAfterAPause() {
        first.ask(32);
        while (!first.running.isEmpty()) {
            first.running.remove().end(true);
        }

        now += MILLISECONDS.toNanos(2000);
        first.ask(500);

        assertThat(first.running).hasSize(NARROWEST);
    }

    @Test
    void cancellingCallsDoesNotWidenTheWindow() {
        first.ask(100);

        for (int call = 0; call < 50; call++) {
            first.running.remove().end(false);
        }

        assertThat(first.running).hasSize(NARROWEST);
    }

    @Test
    void theQueueIsBoundedAndACallThatLeavesItMakesRoom() {
        first.ask(NARROWEST + FairShare.MAX_WAITING - 1);
        FairShare.Turn last = share.ask("first", () -> {});

        assertThat(share.ask("first", () -> {})).isNull();
        last.end(false);
        assertThat(share.ask("first", () -> {})).isNotNull();
    }

    @Test
    void idleCallersAreForgottenAndBusyOnesAreNot() {
        first.ask(1);
        for (int caller = 0; caller < 50_000; caller++) {
            share.ask("caller-" + caller, () -> {}).end(true);
        }
        assertThat(share.callers()).isLessThan(5000);

        now += MILLISECONDS.toNanos(61_000);
        share.sweep();

        assertThat(share.callers()).isOne();
    }

    private final class Agent {
        final String name;
        final Queue<FairShare.Turn> running = new ArrayDeque<>();

        Agent(String name) {
            this.name = name;
        }

        void ask(int calls) {
            for (int call = 0; call < calls; call++) {
                AtomicReference<FairShare.Turn> turn = new AtomicReference<>();
                Runnable follow = () -> {
                    running.remove(turn.get());
                    if (turn.get().isRunning()) {
                        running.add(turn.get());
                    }
                };
                turn.set(share.ask(name, follow));
                follow.run();
            }
        }

        /** In each round, every running call is answered and followed by a new one. */
        void rounds(int rounds, long millis) {
            for (int round = 0; round < rounds; round++) {
                now += MILLISECONDS.toNanos(millis);
                for (int calls = running.size(); calls > 0; calls--) {
                    running.remove().end(true);
                    ask(1);
                }
            }
        }
    }
}

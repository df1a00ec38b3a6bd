package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class FairShareTest {
    private static final int LEAST = 2;
    private static final int MOST = 75;

    private long now;
    private final Distance distance = new Distance();
    private final FairShare share = new FairShare(LEAST, MOST, () -> now);
    private final Queue<Consumer<Load>> probes = new ArrayDeque<>();
    private final FairShare.Probe probe = new FairShare.Probe() {
        @Override
        public void start(Consumer<Load> verdict) {
            probes.add(verdict);
        }

        @Override
        public boolean isLong(long nanos) {
            return distance.isLong(nanos);
        }
    };
    private final Agent ann = new Agent("ann");
    private final Agent bob = new Agent("bob");

    @Test
    void aFewCallsBeginAtOnceAndCostNoProbe() {
        ann.ask(8);
        bob.ask(4);

        assertThat(ann.running).hasSize(8);
        assertThat(bob.running).hasSize(4);
        assertThat(probes).isEmpty();
    }

    @Test
    void longCallsGetThreeQuartersOfThePoolWhileMongoDbIsPrompt() {
        bob.ask(1).answerAll();
        ann.ask(200);

        answerProbes(Load.PROMPT);

        assertThat(ann.running).hasSize(MOST);
        assertThat(share.waiting()).isEqualTo(200 - MOST);
    }

    @Test
    void aCallerAloneKeepsItsShareOfACrowdedServer() {
        ann.ask(100);
        pass(3000);
        answerProbes(Load.CROWDED);

        ann.answerAll();

        assertThat(ann.running).hasSize(8);
    }

    @Test
    void aBusyServerStopsAShareFromGrowingOnlyInCompany() {
        bob.ask(1).answerAll();
        ann.ask(32);
        pass(1000);
        answerProbes(Load.BUSY);
        assertThat(ann.running).hasSize(4);

        pass(5000);
        share.sweep();
        answerProbes(Load.BUSY);

        assertThat(ann.running).hasSize(32);
    }

    @Test
    void inCompanyACrowdedServerCutsLongCallsToTheLeastAndStopsNone() {
        ann.ask(100);
        pass(3000);
        bob.ask(4);
        answerProbes(Load.CROWDED);
        assertThat(ann.running).hasSize(8);

        ann.answerAll();
        bob.answerAll().ask(4);

        assertThat(ann.running).hasSize(LEAST);
        assertThat(bob.running).hasSize(4);
    }

    @Test
    void aCallerThatNeverWaitsIsCutTooAndRecoversWithTheServer() {
        bob.ask(1).answerAll();
        ann.ask(4);
        pass(1000);
        share.sweep();
        answerProbes(Load.CROWDED);
        ann.answerAll().ask(6);
        assertThat(ann.running).hasSize(LEAST);

        share.sweep();
        answerProbes(Load.PROMPT);

        assertThat(ann.running).hasSize(6);
    }

    @Test
    void distanceIsNotSlowness() {
        distance.note(MILLISECONDS.toNanos(190), now);
        bob.ask(1);
        ann.ask(32);
        for (int trip = 0; trip < 10; trip++) {
            pass(200);
            int answered = ann.running.size();
            ann.answerAll().ask(answered);
            answerProbes(Load.CROWDED);
            share.sweep();
        }

        assertThat(ann.running).hasSize(32);
    }

    @Test
    void theDistanceFollowsAServerThatHasMoved() {
        long far = MILLISECONDS.toNanos(80);
        distance.note(1000, now);
        assertThat(distance.isLate(far)).isTrue();

        for (int second = 0; second < 130; second++) {
            pass(1000);
            distance.note(far, now);
        }

        assertThat(distance.isLate(far)).isFalse();
    }

    @Test
    void twoFloodsTogetherLeaveAQuarterAndComeToShareTheRest() {
        new Agent("quick").ask(1).answerAll();
        ann.ask(200);
        answerProbes(Load.PROMPT);
        bob.ask(200);
        pass(100);
        answerProbes(Load.PROMPT);
        assertThat(ann.running.size() + bob.running.size()).isEqualTo(MOST + 4);

        for (int i = 0; i < 60; i++) {
            ann.running.remove(0).end(true);
            pass(100);
            share.sweep();
            answerProbes(Load.PROMPT);
        }

        assertThat(ann.running.size() + bob.running.size()).isEqualTo(MOST);
        assertThat(bob.running).hasSizeGreaterThan(MOST / 3);
    }

    @Test
    void theQueueIsBoundedAndACallThatLeavesItFreesNoPlace() {
        ann.ask(8);
        FairShare.Turn leaving = share.ask("ann", probe, () -> {});
        ann.ask(FairShare.MAX_WAITING - 1);
        assertThat(share.ask("ann", probe, () -> {})).isNull();

        leaving.end(false);

        assertThat(ann.running).hasSize(8);
        assertThat(share.waiting()).isEqualTo(FairShare.MAX_WAITING - 1);
    }

    @Test
    void quietCallersAreForgotten() {
        ann.ask(1);
        bob.ask(1).answerAll();
        pass(2000);

        share.sweep();

        assertThat(share.callers()).isOne();
    }

    private void pass(long millis) {
        now += MILLISECONDS.toNanos(millis);
    }

    private void answerProbes(Load load) {
        while (!probes.isEmpty()) {
            probes.remove().accept(load);
        }
    }

    private final class Agent {
        final String name;
        final List<FairShare.Turn> running = new ArrayList<>();

        Agent(String name) {
            this.name = name;
        }

        Agent ask(int calls) {
            for (int i = 0; i < calls; i++) {
                FairShare.Turn[] turn = new FairShare.Turn[1];
                turn[0] = share.ask(name, probe, () -> running.add(turn[0]));
                if (!turn[0].hadToWait()) {
                    running.add(turn[0]);
                }
            }
            return this;
        }

        Agent answerAll() {
            List<FairShare.Turn> answered = List.copyOf(running);
            running.clear();
            answered.forEach(turn -> turn.end(true));
            return this;
        }
    }
}

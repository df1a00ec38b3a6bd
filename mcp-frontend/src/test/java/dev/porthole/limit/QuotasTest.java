package dev.porthole.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class QuotasTest {
    private static final OptionalLong ONE = OptionalLong.of(1);
    private static final OptionalLong TEN = OptionalLong.of(10);

    private final Quotas quotas = new Quotas();

    @Test
    void eachCallerHasItsOwnCallsAndIsToldWhenToRetry() {
        assertThat(quotas.takeCall("a", ONE)).isNull();

        assertThat(quotas.takeCall("a", ONE)).hasMessageFindingMatch("1 calls a minute. Retry in \\d+ seconds");
        assertThat(quotas.takeCall("b", ONE)).isNull();
    }

    @Test
    void aChangedLimitAppliesAtOnce() {
        quotas.takeCall("a", ONE);

        assertThat(quotas.takeCall("a", TEN)).isNull();
    }

    @Test
    void aPageThatDoesNotFitCostsNothingAndTheRefusalSaysWhatWould() {
        assertThat(quotas.takeRows("a", TEN, 7)).isNull();

        assertThat(quotas.takeRows("a", TEN, 4)).hasMessageContaining("now with a \"limit\" of at most 3");
        assertThat(quotas.takeRows("a", TEN, 3)).isNull();
        assertThat(quotas.checkRowsLeft("a", TEN)).hasMessageFindingMatch("Retry in \\d+ seconds");
    }

    @Test
    void aPageLargerThanTheLimitIsNotToldToWait() {
        assertThat(quotas.takeRows("a", TEN, 50)).hasMessageContaining("Retry now with a \"limit\" of at most 10");
    }

    @Test
    void theCallerSeenLongestAgoIsForgottenFirst() {
        OptionalLong oneRow = OptionalLong.of(1);
        quotas.takeRows("quiet", oneRow, 1);
        quotas.takeRows("busy", oneRow, 1);

        for (int caller = 0; caller < Meter.MAX_CALLERS; caller++) {
            quotas.takeRows("caller-" + caller, oneRow, 1);
            quotas.checkRowsLeft("busy", oneRow);
        }

        assertThat(quotas.checkRowsLeft("busy", oneRow)).isNotNull();
        assertThat(quotas.checkRowsLeft("quiet", oneRow)).isNull();
    }
}

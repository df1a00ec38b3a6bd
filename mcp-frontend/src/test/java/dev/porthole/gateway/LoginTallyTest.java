package dev.porthole.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.caller.LoginFailure;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginTallyTest {
    private long now;
    private final LoginTally tally = new LoginTally(() -> now);

    @Test
    void aFloodOfOneKindIsSummedUpEachMinuteAndHidesNoOther() {
        assertThat(IntStream.range(0, 5000).filter(n -> tally.add(LoginFailure.NO_TOKEN)))
                .hasSize(100);
        assertThat(tally.add(LoginFailure.NO_ROLE)).isTrue();
        assertThat(tally.isMinuteOver()).isFalse();

        now += TimeUnit.MINUTES.toNanos(1);

        assertThat(tally.isMinuteOver()).isTrue();
        assertThat(tally.takeUnrecorded()).isEqualTo(Map.of(LoginFailure.NO_TOKEN, 4900L));
        assertThat(tally.add(LoginFailure.NO_TOKEN)).isTrue();
    }
}

package dev.porthole.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScramTest {
    private final Scram scram = new Scram(Scram.Hash.SHA_256, "reader", "secret");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "r=oursTheirs,s=c2FsdA==,i=4095",
                "r=oursTheirs,s=c2FsdA==,i=999999999",
                "r=otherTheirs,s=c2FsdA==,i=4096",
                "m=extension,r=oursTheirs,s=c2FsdA==,i=4096",
                ""
            })
    void aWeakOrForeignChallengeGetsNoProof(String challenge) {
        assertThatThrownBy(() -> scram.answer("ours", challenge))
                .isInstanceOfSatisfying(
                        WireFailure.class, failure -> assertThat(failure.step()).isEqualTo(WireFailure.Step.LOGIN));
    }

    @Test
    void aServerThatDoesNotKnowThePasswordIsRejected() {
        String challenge = "r=oursTheirs,s=c2FsdA==,i=4096";
        Scram.Proof guessed = new Scram(Scram.Hash.SHA_256, "reader", "guess").answer("ours", challenge);

        assertThatThrownBy(() -> scram.answer("ours", challenge).verify("v=" + guessed.serverSignature()))
                .hasMessageContaining("could not prove");
    }
}

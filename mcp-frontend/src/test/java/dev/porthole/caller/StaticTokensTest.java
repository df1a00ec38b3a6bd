package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StaticTokensTest {
    private static final String SHA_256_OF_ABC = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";

    @Test
    void aNewTokenLogsInWithItsClaimsAndIsNotInItsFile() {
        NewToken token = NewToken.create("billing", Map.of("org", "acme"), null);

        Caller caller = (Caller) login(token.file(), "Bearer " + token.secret());

        assertThat(caller.claims()).isEqualTo(Map.of("sub", "billing", "org", "acme"));
        assertThat(token.file()).doesNotContain(token.secret());
    }

    @Test
    void theSchemeTakesAnyCaseAndTheHashIsNoToken() {
        String file = file("{'name': 'a', 'sha256': 'HASH'}");

        assertThat(login(file, "bearer  abc ")).isInstanceOf(Caller.class);
        assertThat(login(file, "Bearer " + SHA_256_OF_ABC)).isEqualTo(LoginFailure.UNKNOWN_TOKEN);
        assertThat(login(file, "Basic abc")).isEqualTo(LoginFailure.NO_TOKEN);
        assertThat(login(file, "Bearer ")).isEqualTo(LoginFailure.NO_TOKEN);
        assertThat(login(file, null)).isEqualTo(LoginFailure.NO_TOKEN);
    }

    @Test
    void aTokenPastItsTimeHasExpired() {
        NewToken token = NewToken.create("old", Map.of(), Instant.now().minusSeconds(1));

        assertThat(login(token.file(), "Bearer " + token.secret())).isEqualTo(LoginFailure.EXPIRED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'sha256': 'HASH'}                                               | tokens[0].name
            {'name': 'a', 'sha256': 'abc'}                                   | tokens[0].sha256
            {'name': 'a', 'sha256': 'HASH', 'claim': {}}                     | unknown key "claim"
            {'name': 'a', 'sha256': 'HASH', 'claims': null}                  | tokens[0].claims
            {'name': 'a', 'sha256': 'HASH', 'claims': {'sub': 1}}            | "sub" must be
            {'name': 'a', 'sha256': 'HASH', 'expires': 'soon'}               | tokens[0].expires
            {'name': 'a', 'sha256': 'HASH'}, {'name': 'a'}                   | name of an earlier token
            {'name': 'a', 'sha256': 'HASH'}, {'name': 'b', 'sha256': 'HASH'} | hash of an earlier token
            {'name':                                                         | not JSON
            """)
    void aMistakeInTheFileIsNamed(String entries, String expected) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> login(file(entries), null))
                .withMessageContaining(expected);
    }

    @Test
    void aBareTokenInPlaceOfTheFileIsNotQuoted() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> login(NewToken.create("a", Map.of(), null).secret(), null))
                .withMessageContaining("line 1")
                .withMessageNotContaining("porthole_");
    }

    @Test
    void aFileOfAnotherVersionIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> login("{\"version\": 2, \"tokens\": []}", null))
                .withMessage("version: must be 1");
    }

    private static String file(String entries) {
        return ("{'version': 1, 'tokens': [" + entries + "]}")
                .replace('\'', '"')
                .replace("HASH", SHA_256_OF_ABC);
    }

    private static Login login(String file, String header) {
        TokenFile tokens = TokenFile.parse(file.getBytes(UTF_8));
        return new Authenticator(null, () -> tokens, null).authenticate(header).getNow(null);
    }
}

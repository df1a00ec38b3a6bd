package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
            {'name': 'a', 'sha256': 'HASH'}, {'name': 'a'}                   | tokens[0]: has the same name as tokens[1]
            {'name': 'a', 'sha256': 'HASH'}, {'name': 'b', 'sha256': 'HASH'} | tokens[0]: has the same sha256 as tokens[1]
            {'name': 'a', 'sha256': 'HASH', 'name': 'b'}                     | tokens[0]: has the key "name" twice
            ], 'tokens': [                                                   | the file: has the key "tokens" twice
            {'name':                                                         | not JSON
            """)
    void aMistakeInTheFileIsNamed(String entries, String expected) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> login(file(entries), null))
                .withMessageContaining(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"KEPT,", "KEPT,\n// GONE\n", "# GONE,\nKEPT", "/* GONE, */ KEPT // for billing\n"})
    void anEntryThatIsDeletedOrCommentedOutIsRevoked(String entries) {
        NewToken kept = NewToken.create("kept", Map.of("site", "https://example.com/#top"), null);
        String file = "\uFEFF"
                + file(entries.replace("GONE", "{'name': 'gone', 'sha256': 'HASH'}"))
                        .replace("KEPT", kept.entry());

        assertThat(login(file, "Bearer abc")).isEqualTo(LoginFailure.UNKNOWN_TOKEN);
        assertThat(((Caller) login(file, "Bearer " + kept.secret())).claims())
                .isEqualTo(Map.of("sub", "kept", "site", "https://example.com/#top"));
    }

    @Test
    void aListWithEveryEntryCommentedOutIsGoodAndAdmitsNobody() {
        assertThat(login(file("\n// {'name': 'a', 'sha256': 'HASH'},\n"), "Bearer abc"))
                .isEqualTo(LoginFailure.UNKNOWN_TOKEN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'name': 'a', 'sha256': 'HASH', 'disabled': true}",
                "{'name': 'a', 'sha256': 'HASH', 'expires': 'yesterday'}",
                "{'name': 'a', 'sha256': 'HASH', 'expires': null}",
                "{'name': 'a', 'sha256': 'HASH', 'expires': '2001-01-01', 'expires': '2999-01-01'}",
                "{'name': 'a', 'sha256': 'HASH', 'claims': {'org': {'id': 1}, 'org': {'id': 2}}}",
                "{'name': 'a', 'sha256': 'HASH'}, {'name': 'b', 'sha256': 'HASH', 'expires': '2001-01-01'}",
                "{'name': 'a', 'sha256': 'HASH'}, {'sha256': 'HASH', 'revoked': true}",
                "{'name': 'a', 'sha256': 'HASH'}, {'name': 'a', 'sha256': 'new'}",
                "{'name': 'a', 'sha256': 'xHASH'}",
                "null"
            })
    void aFaultyEntryLosesItsTokenAndNoOther(String entries) {
        NewToken kept = NewToken.create("kept", Map.of(), null);
        List<String> mistakes = new ArrayList<>();

        TokenFile tokens = TokenFile.parse(file(kept.entry() + ", " + entries).getBytes(UTF_8), mistakes::add);

        assertThat(login(tokens, "Bearer abc")).isEqualTo(LoginFailure.UNKNOWN_TOKEN);
        assertThat(login(tokens, "Bearer " + kept.secret())).isInstanceOf(Caller.class);
        assertThat(mistakes).first().asString().startsWith("tokens[1]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2030-01-31                   | 2030-01-31T00:00:00Z
            2030-01-31T18:30             | 2030-01-31T18:30:00Z
            2030-01-31 18:30:15          | 2030-01-31T18:30:15Z
            2030-01-31 18:30 UTC         | 2030-01-31T18:30:00Z
            2030-01-31 18:30:00 +0200    | 2030-01-31T16:30:00Z
            2030-01-31T18:30:00.25-05:00 | 2030-01-31T23:30:00.250Z
            +10000-01-01T04:59:59Z       | +10000-01-01T04:59:59Z
            """)
    void aTimeIsReadAsPeopleWriteIt(String written, Instant meant) {
        assertThat(entries(expiring(written)).values())
                .extracting(TokenFile.Entry::expires)
                .containsExactly(meant);
    }

    @Test
    void aBareDateEndsATokenAsThatDayBegins() {
        assertThat(login(expiring(LocalDate.now(ZoneOffset.UTC).toString()), "Bearer abc"))
                .isEqualTo(LoginFailure.EXPIRED);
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

    private static String expiring(String time) {
        return file("{'name': 'a', 'sha256': 'HASH', 'expires': '" + time + "'}");
    }

    private static Map<String, TokenFile.Entry> entries(String file) {
        return new TokenFileReader().read(file.getBytes(UTF_8), Assertions::fail);
    }

    private static String file(String entries) {
        return ("{'version': 1, 'tokens': [" + entries + "]}")
                .replace('\'', '"')
                .replace("HASH", SHA_256_OF_ABC);
    }

    private static Login login(String file, String header) {
        return login(
                TokenFile.parse(file.getBytes(UTF_8), mistake -> {
                    throw new IllegalArgumentException(mistake);
                }),
                header);
    }

    private static Login login(TokenFile tokens, String header) {
        return new Authenticator(null, () -> tokens, null, 0)
                .authenticate(header, () -> {})
                .getNow(null);
    }
}

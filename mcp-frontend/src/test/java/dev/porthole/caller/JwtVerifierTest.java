package dev.porthole.caller;

import static dev.porthole.caller.LocalIssuer.AUDIENCE;
import static dev.porthole.caller.LocalIssuer.FIRST_KEY;
import static dev.porthole.caller.LocalIssuer.SECOND_KEY;
import static dev.porthole.caller.LocalIssuer.inSeconds;
import static dev.porthole.caller.LocalIssuer.sign;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import dev.porthole.demo.process.Waiting;
import dev.porthole.ejson.Json;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JwtVerifierTest {
    private static final Duration SOON = Duration.ofMillis(20);
    private static final Duration NEVER = Duration.ofDays(1);

    private LocalIssuer provider;
    private JwtVerifier verifier;

    @BeforeEach
    void start() throws IOException {
        provider = LocalIssuer.start();
        verifier = new JwtVerifier(issuer(null), new SigningKeys.Timing(SOON, NEVER, NEVER), 1 << 20);
    }

    @AfterEach
    void stop() {
        verifier.close();
        provider.close();
    }

    @Test
    void aGoodTokenGivesItsExactClaimsAndIsThenKnownAtOnce() {
        String token = sign(claims().claim("org", Map.of("id", 9007199254740993L)));

        Caller caller = (Caller) login(token);

        assertThat(caller.subject()).isEqualTo("agent");
        assertThat(caller.claims().get("org")).isEqualTo(Map.of("id", 9007199254740993L));
        assertThat(verifier.verify(token, TokenHash.of(token), () -> {}).getNow(null))
                .isSameAs(caller);
    }

    @Test
    void aHugeTimeKeepsItsSign() {
        long huge = 10_000_000_000_000_000L;

        assertThat(login(sign(claims().claim("exp", -huge)))).isEqualTo(LoginFailure.EXPIRED);
        assertThat(login(sign(claims().claim("nbf", huge)))).isEqualTo(LoginFailure.NOT_YET_VALID);
        assertThat(login(sign(claims().claim("iat", 1e30)))).isEqualTo(LoginFailure.NOT_YET_VALID);
        assertThat(login(sign(claims().claim("exp", huge)))).isInstanceOf(Caller.class);
        assertThat(login(sign(claims().claim("exp", Long.MAX_VALUE)))).isInstanceOf(Caller.class);
    }

    @Test
    void tokensAsProvidersReallyWriteThemPass() throws Exception {
        JWK curve = new ECKeyGenerator(Curve.P_256).keyID("curve").generate();
        provider.publish(SECOND_KEY, FIRST_KEY, curve);

        assertThat(List.of(
                        sign(claims().audience(List.of("account", AUDIENCE))),
                        sign(claims().notBeforeTime(inSeconds(20)).issueTime(inSeconds(20))),
                        sign(claims(), FIRST_KEY, header(JWSAlgorithm.RS256).type(new JOSEObjectType("at+JWT"))),
                        sign(claims(), FIRST_KEY, header(JWSAlgorithm.PS384)),
                        sign(claims(), curve, header(JWSAlgorithm.ES256).keyID("curve"))))
                .allSatisfy(token -> assertThat(login(token)).isInstanceOf(Caller.class));
    }

    @Test
    void eachBadClaimHasItsOwnReason() {
        assertThat(login(sign(claims().expirationTime(inSeconds(-2))))).isEqualTo(LoginFailure.EXPIRED);
        assertThat(login(sign(claims().notBeforeTime(inSeconds(3000))))).isEqualTo(LoginFailure.NOT_YET_VALID);
        assertThat(login(sign(claims().issueTime(inSeconds(3000))))).isEqualTo(LoginFailure.NOT_YET_VALID);
        assertThat(login(sign(claims().issuer(provider.name() + "/")))).isEqualTo(LoginFailure.WRONG_ISSUER);
        assertThat(login(sign(claims().audience("other")))).isEqualTo(LoginFailure.WRONG_AUDIENCE);
        assertThat(login(sign(claims().audience(List.of())))).isEqualTo(LoginFailure.WRONG_AUDIENCE);
        assertThat(login(sign(claims().expirationTime(null)))).isEqualTo(LoginFailure.MISSING_CLAIM);
        assertThat(login(sign(claims().subject(null)))).isEqualTo(LoginFailure.MISSING_CLAIM);
        assertThat(login(sign(claims().subject("")))).isEqualTo(LoginFailure.UNKNOWN_TOKEN);
    }

    @Test
    void onlyASignatureByAPublishedKeyPasses() throws Exception {
        JWK publicKeyAsSecret =
                new OctetSequenceKey.Builder(FIRST_KEY.toRSAPublicKey().getEncoded()).build();

        assertThat(login(new PlainJWT(claims().build()).serialize())).isEqualTo(LoginFailure.WRONG_ALGORITHM);
        assertThat(login(sign(claims(), publicKeyAsSecret, header(JWSAlgorithm.HS256))))
                .isEqualTo(LoginFailure.WRONG_ALGORITHM);
        assertThat(List.of(
                        header(JWSAlgorithm.RS256).keyID("first"),
                        header(JWSAlgorithm.RS256).jwk(SECOND_KEY.toPublicJWK())))
                .allSatisfy(header ->
                        assertThat(login(sign(claims(), SECOND_KEY, header))).isEqualTo(LoginFailure.WRONG_SIGNATURE));
    }

    @Test
    void aTokenWithAnotherPurposeOrAnUnknownCriticalHeaderFails() {
        JWSHeader.Builder logout = header(JWSAlgorithm.RS256).type(new JOSEObjectType("logout+jwt"));
        JWSHeader.Builder critical =
                header(JWSAlgorithm.RS256).criticalParams(Set.of("x")).customParam("x", 1);

        assertThat(login(sign(claims(), FIRST_KEY, logout))).isEqualTo(LoginFailure.WRONG_TYPE);
        assertThat(login(sign(claims(), FIRST_KEY, critical))).isEqualTo(LoginFailure.WRONG_SIGNATURE);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Cognito    | {'token_use': 'access', 'client_id': 'c', 'event_id': 'e', 'scope': 'openid', 'auth_time': 1}
            Keycloak   | {'typ': 'Bearer', 'azp': 'c', 'nonce': 'n', 'sid': 's', 'realm_access': {'roles': ['r']}}
            Entra ID   | {'ver': '2.0', 'idtyp': 'app', 'azp': 'c', 'tid': 't', 'roles': ['r']}
            Auth0      | {'gty': 'client-credentials', 'azp': 'c', 'scope': 'read'}
            Okta       | {'ver': 1, 'jti': 'AT.x', 'cid': 'c', 'scp': ['openid'], 'auth_time': 1}
            Kubernetes | {'kubernetes.io': {'namespace': 'n', 'serviceaccount': {'name': 'a', 'uid': 'u'}}}
            others     | {'typ': 'JWT', 'token_use': 'access_token', 'events': {'read': true}}
            """)
    void anAccessTokenPasses(String issuer, String claims) {
        assertThat(loginWith(claims)).as(issuer).isInstanceOf(Caller.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'token_use': 'id'}                                                    | WRONG_TYPE
            {'token_use': 'refresh'}                                               | WRONG_TYPE
            {'tokenName': 'id_token'}                                              | WRONG_TYPE
            {'token_use': ['access']}                                              | WRONG_TYPE
            {'token_use': 'access', 'typ': 'ID'}                                   | WRONG_TYPE
            {'typ': 'ID'}                                                          | WRONG_TYPE
            {'typ': 'Serialized-ID'}                                               | WRONG_TYPE
            {'typ': 'Refresh'}                                                     | WRONG_TYPE
            {'typ': 'Offline'}                                                     | WRONG_TYPE
            {'typ': 'Logout'}                                                      | WRONG_TYPE
            {'typ': 'InitialAccessToken'}                                          | WRONG_TYPE
            {'events': {'http://schemas.openid.net/event/backchannel-logout': {}}} | WRONG_TYPE
            {'typ': 'DPoP', 'cnf': {'jkt': 'thumbprint'}}                          | SENDER_BOUND
            {'typ': 'Bearer', 'cnf': {'x5t#S256': 'thumbprint'}}                   | SENDER_BOUND
            {'cnf': {}}                                                            | SENDER_BOUND
            """)
    void aTokenWhoseClaimsSayThatItIsNoBearerAccessTokenFails(String claims, LoginFailure failure) {
        assertThat(loginWith(claims)).isEqualTo(failure);
    }

    @Test
    void textThatIsNoJwtFails() {
        assertThat(List.of("x", "..", "a.b.c", "e30.e30.e30", "bnVsbA.e30.e30", "a.b.c.d.e", "é.é.é"))
                .allSatisfy(token -> assertThat(login(token)).isEqualTo(LoginFailure.UNKNOWN_TOKEN));
    }

    @Test
    void aRememberedTokenStillExpires() {
        assertThat(login(sign(claims().jwtID("warm")))).isInstanceOf(Caller.class);
        String token = sign(claims().expirationTime(inSeconds(3)));
        login(token);

        Waiting.until("the token expires", () -> !(login(token) instanceof Caller));

        assertThat(login(token)).isEqualTo(LoginFailure.EXPIRED);
    }

    @Test
    void aNewKeyWorksOnTheFirstTryAndEndsTheTokensOfAWithdrawnOne() {
        String old = sign(claims());
        assertThat(login(old)).isInstanceOf(Caller.class);

        provider.publish(SECOND_KEY);

        assertThat(login(sign(claims(), SECOND_KEY))).isInstanceOf(Caller.class);
        assertThat(login(old)).isEqualTo(LoginFailure.WRONG_SIGNATURE);
    }

    @Test
    void aWithdrawnKeyIsNoticedWithoutATokenOfANewOne() {
        restart(new SigningKeys.Timing(SOON, SOON, NEVER));
        String token = sign(claims());
        assertThat(login(token)).isInstanceOf(Caller.class);

        provider.publish();

        Waiting.until("the key is gone", () -> login(token) == LoginFailure.WRONG_SIGNATURE);
    }

    @Test
    void manyTokensOfAnUnknownKeyShareFewFetches() {
        restart(new SigningKeys.Timing(Duration.ofSeconds(1), NEVER, NEVER));
        String token = sign(claims(), SECOND_KEY);
        provider.keyFetches.set(0);

        List<CompletableFuture<Login>> logins = IntStream.range(0, 200)
                .mapToObj(n -> verifier.verify(token, "hash" + n, () -> {}))
                .toList();

        assertThat(logins).extracting(CompletableFuture::join).containsOnly(LoginFailure.WRONG_SIGNATURE);
        assertThat(provider.keyFetches).hasValueLessThan(20);
    }

    @Test
    void aFloodOfUnknownKeysKeepsOutNoNewKey() {
        restart(new SigningKeys.Timing(Duration.ofSeconds(2), NEVER, NEVER));
        assertThat(login(sign(claims()))).isInstanceOf(Caller.class);
        String unknown = sign(claims(), LocalIssuer.newKey("unknown"));
        provider.publish(SECOND_KEY);

        IntStream.range(0, 3000).forEach(n -> verifier.verify(unknown, "hash" + n, () -> {}));

        assertThat(login(sign(claims(), SECOND_KEY))).isInstanceOf(Caller.class);
    }

    @Test
    void anAttemptThatIsGivenUpDoesNotWaitInMemoryForTheKeys() {
        restart(new SigningKeys.Timing(NEVER, NEVER, NEVER));
        Waiting.until("there are keys", verifier::hasKeys);
        CountDownLatch doubt = new CountDownLatch(1);
        WeakReference<CompletableFuture<Login>> login =
                new WeakReference<>(verifier.verify(sign(claims(), SECOND_KEY), "hash", doubt::countDown));
        Waiting.until("the token is in doubt", () -> doubt.getCount() == 0);

        assertThat(login.get().cancel(false)).isTrue();

        Waiting.until("the attempt is collected", () -> {
            System.gc();
            return login.get() == null;
        });
    }

    @Test
    void aFetchThatTricklesEndsAndTheNextWorks() throws Exception {
        assertThat(login(sign(claims()))).isInstanceOf(Caller.class);
        KeyFetcher fetcher = new KeyFetcher(issuer(URI.create(provider.keysUrl())), Duration.ofSeconds(2));
        provider.tricklesOnce.set(true);

        assertThatThrownBy(fetcher::fetch).hasMessageContaining("no whole answer within 2000 ms");
        assertThat(fetcher.fetch().getKeys()).hasSize(1);
    }

    @Test
    void aKeySetOfOverAMebibyteIsRefused() {
        provider.documents.compute("/realm/keys", (path, keys) -> keys + " ".repeat(1 << 20));

        assertThatThrownBy(new KeyFetcher(issuer(null), KeyFetcher.DEADLINE)::fetch)
                .isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{'kty':'RSA'}", "{'kty':'EC','crv':'P-256','x':'AA','y':'AA'}", "{'kty':'new'}", "7", "null"})
    void aKeyThatCannotBeParsedSpoilsNoOther(String key) {
        provider.publish(SECOND_KEY);
        provider.documents.compute(
                "/realm/keys", (path, keys) -> keys.replace("[", "[" + key.replace('\'', '"') + ","));

        assertThat(login(sign(claims(), SECOND_KEY))).isInstanceOf(Caller.class);
    }

    @Test
    void knownKeysOutliveTheIssuer() {
        assertThat(login(sign(claims()))).isInstanceOf(Caller.class);
        provider.documents.clear();

        assertThat(login(sign(claims(), SECOND_KEY))).isEqualTo(LoginFailure.WRONG_SIGNATURE);
        assertThat(login(sign(claims().jwtID("new")))).isInstanceOf(Caller.class);
    }

    @Test
    void keysThatCannotBeConfirmedForTooLongAreDroppedUntilTheIssuerIsBack() {
        restart(new SigningKeys.Timing(SOON, SOON, SOON));
        String token = sign(claims());
        assertThat(login(token)).isInstanceOf(Caller.class);

        provider.documents.remove("/realm/keys");
        Waiting.until("the keys are dropped", () -> login(token) == LoginFailure.NO_KEYS);
        provider.publish(FIRST_KEY);

        assertThat(login(token)).isInstanceOf(Caller.class);
    }

    @Test
    void discoveryAlsoFindsOAuthMetadata() throws Exception {
        String document = provider.documents.remove("/realm/.well-known/openid-configuration");
        provider.documents.put("/.well-known/oauth-authorization-server/realm", document);

        assertThat(new KeyFetcher(issuer(null), KeyFetcher.DEADLINE).fetch().getKeyByKeyId("first"))
                .isNotNull();
    }

    @Test
    void aDiscoveryDocumentOfAnotherIssuerIsNotBelieved() {
        provider.documents.put(
                "/realm/.well-known/openid-configuration",
                LocalIssuer.discovery(provider.name() + "2", provider.keysUrl()));

        assertThatThrownBy(new KeyFetcher(issuer(null), KeyFetcher.DEADLINE)::fetch)
                .hasMessageContaining("not exactly MCP_AUTH_ISSUER");
    }

    @Test
    void aRedirectIsNotFollowed() {
        provider.redirects.put("/realm/moved", provider.keysUrl());

        assertThatThrownBy(new KeyFetcher(issuer(URI.create(provider.name() + "/moved")), KeyFetcher.DEADLINE)::fetch)
                .hasMessageContaining("302");
    }

    private void restart(SigningKeys.Timing timing) {
        verifier.close();
        verifier = new JwtVerifier(issuer(null), timing, 1 << 20);
    }

    private Issuer issuer(URI keysUrl) {
        return new Issuer(provider.name(), Set.of(AUDIENCE), keysUrl, null, null);
    }

    private JWTClaimsSet.Builder claims() {
        return provider.claims("agent");
    }

    private static JWSHeader.Builder header(JWSAlgorithm algorithm) {
        return new JWSHeader.Builder(algorithm);
    }

    private Login loginWith(String moreClaims) {
        JWTClaimsSet.Builder claims = claims();
        ((Map<?, ?>) Json.parse(moreClaims.replace('\'', '"')))
                .forEach((name, value) -> claims.claim(name.toString(), value));
        return login(sign(claims));
    }

    private Login login(String token) {
        return verifier.verify(token, TokenHash.of(token), () -> {}).join();
    }
}

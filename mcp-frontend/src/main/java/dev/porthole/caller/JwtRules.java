package dev.porthole.caller;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.JWTParser;
import com.nimbusds.jwt.SignedJWT;
import dev.porthole.ejson.Json;
import java.security.Key;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a JWT is good, given the issuer's keys. It does no I/O. */
final class JwtRules {
    /** Allows for an issuer whose clock is ahead. An expiry gets no such grace. */
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(60);

    /** Never HMAC, whose secret would be a published key. */
    private static final Set<JWSAlgorithm> ALGORITHMS = Stream.concat(
                    JWSAlgorithm.Family.RSA.stream(),
                    Stream.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512))
            .collect(Collectors.toUnmodifiableSet());

    /** A login that holds until {@code expires}, while {@code keys} are the issuer's. */
    record Verdict(Login login, Instant expires, @Nullable JWKSet keys) {
        static Verdict of(LoginFailure failure) {
            return new Verdict(failure, Instant.MIN, null);
        }
    }

    private final Issuer issuer;

    JwtRules(Issuer issuer) {
        this.issuer = issuer;
    }

    Verdict judge(String token, @Nullable JWKSet keys) {
        try {
            if (!(JWTParser.parse(token) instanceof SignedJWT jwt)) {
                return Verdict.of(LoginFailure.WRONG_ALGORITHM);
            }
            // Read by the strict parser too: claims become scopes, so numbers must be exact and keys unique.
            if (!(Json.parse(jwt.getPayload().toBytes()) instanceof Map<?, ?> exact)) {
                return Verdict.of(LoginFailure.UNKNOWN_TOKEN);
            }
            // The signature comes last, so that a token that could never pass causes no fetch of keys.
            JWTClaimsSet claims = jwt.getJWTClaimsSet();
            LoginFailure fault = faultIn(jwt.getHeader(), claims, exact);
            if (fault != null) {
                return Verdict.of(fault);
            }
            if (keys == null) {
                return Verdict.of(LoginFailure.NO_KEYS);
            }
            if (!isSigned(jwt, keys)) {
                return Verdict.of(LoginFailure.WRONG_SIGNATURE);
            }
            Caller caller = new Caller("jwt", claims.getSubject(), exact);
            return new Verdict(caller, time(exact, "exp"), keys);
        } catch (ParseException | JOSEException | RuntimeException e) {
            return Verdict.of(LoginFailure.UNKNOWN_TOKEN);
        }
    }

    private @Nullable LoginFailure faultIn(JWSHeader header, JWTClaimsSet claims, Map<?, ?> exact) {
        if (!ALGORITHMS.contains(header.getAlgorithm())) {
            return LoginFailure.WRONG_ALGORITHM;
        }
        LoginFailure misuse = TokenPurpose.faultIn(
                header.getType() == null ? null : header.getType().getType(), exact);
        if (misuse != null) {
            return misuse;
        }
        if (!issuer.name().equals(claims.getIssuer())) {
            return LoginFailure.WRONG_ISSUER;
        }
        if (Collections.disjoint(issuer.audiences(), claims.getAudience())) {
            return LoginFailure.WRONG_AUDIENCE;
        }
        if (claims.getSubject() == null || claims.getExpirationTime() == null) {
            return LoginFailure.MISSING_CLAIM;
        }
        Instant now = Instant.now();
        if (!time(exact, "exp").isAfter(now)) {
            return LoginFailure.EXPIRED;
        }
        Instant latest = now.plus(CLOCK_SKEW);
        if (time(exact, "nbf").isAfter(latest) || time(exact, "iat").isAfter(latest)) {
            return LoginFailure.NOT_YET_VALID;
        }
        return null;
    }

    /** Nimbus lets a huge time wrap round, between the past and the future. The cast stops at the ends of the range. */
    private static Instant time(Map<?, ?> claims, String name) {
        return claims.get(name) instanceof Number seconds
                ? Instant.ofEpochMilli((long) (seconds.doubleValue() * 1000))
                : Instant.MIN;
    }

    private static boolean isSigned(SignedJWT jwt, JWKSet keys) throws JOSEException {
        JWSHeader header = jwt.getHeader();
        for (Key key :
                new JWSVerificationKeySelector<>(ALGORITHMS, new ImmutableJWKSet<>(keys)).selectJWSKeys(header, null)) {
            if (jwt.verify(new DefaultJWSVerifierFactory().createJWSVerifier(header, key))) {
                return true;
            }
        }
        return false;
    }
}

package dev.porthole.caller;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells a bearer access token from the other JWTs that an issuer signs with the same keys. */
final class TokenPurpose {
    private static final Set<String> HEADER_TYPES = Set.of("jwt", "at+jwt", "application/jwt", "application/at+jwt");

    /** Where Cognito and Keycloak say what a token is for. Their headers are alike for every kind. */
    private static final Set<String> KIND_CLAIMS = Set.of("token_use", "typ");

    /** Other issuers name an ID token here, but give these claims all manner of values in an access token. */
    private static final Set<String> OTHER_KIND_CLAIMS = Set.of("token_type", "tokenName");

    /** What may pass is listed, since issuers keep adding kinds that may not. */
    private static final Pattern ACCESS_KINDS = Pattern.compile("bearer|at|access([-_ ]?token)?");

    private static final String LOGOUT_EVENT = "http://schemas.openid.net/event/backchannel-logout";

    private TokenPurpose() {}

    /** Null unless the token says that it is something else. */
    static @Nullable LoginFailure faultIn(@Nullable String headerType, Map<?, ?> claims) {
        // RFC 7800: such a token is good only with proof of a key, and Porthole checks no proof.
        if (claims.get("cnf") != null) {
            return LoginFailure.SENDER_BOUND;
        }
        boolean access = (headerType == null || HEADER_TYPES.contains(headerType.toLowerCase(Locale.ROOT)))
                && KIND_CLAIMS.stream().allMatch(name -> allowsAccess(claims.get(name)))
                && OTHER_KIND_CLAIMS.stream().noneMatch(name -> "id_token".equals(claims.get(name)))
                && !(claims.get("events") instanceof Map<?, ?> events && events.containsKey(LOGOUT_EVENT));
        return access ? null : LoginFailure.WRONG_TYPE;
    }

    private static boolean allowsAccess(@Nullable Object kind) {
        if (kind == null) {
            return true;
        }
        String word = kind.toString().toLowerCase(Locale.ROOT);
        return HEADER_TYPES.contains(word) || ACCESS_KINDS.matcher(word).matches();
    }
}

package dev.porthole.caller;

import java.util.Locale;

/** Why a request was turned away. The words are fixed, so nothing from a token reaches a header or a log. */
public enum LoginFailure implements Login {
    NO_TOKEN(401, "Send a token in the Authorization header, as: Bearer TOKEN"),
    UNKNOWN_TOKEN(401, "The token is not valid here"),
    EXPIRED(401, "The token has expired"),
    NOT_YET_VALID(401, "The token is not valid yet"),
    WRONG_ALGORITHM(401, "The token must be signed with an RSA or elliptic-curve key"),
    WRONG_TYPE(401, "The token is not an access token"),
    SENDER_BOUND(401, "The token is bound to a key or a certificate, and only bearer tokens are accepted"),
    WRONG_SIGNATURE(401, "The token is not signed by a key of the issuer"),
    WRONG_ISSUER(401, "The token is from another issuer"),
    WRONG_AUDIENCE(401, "The token is for another audience"),
    MISSING_CLAIM(401, "The token needs the claims sub and exp"),
    NO_ROLE(403, "No role of the policy matches this caller"),
    CLAIM_LEFT_OUT(403, "The issuer left out a claim that the policy tests, as it may for a member of many groups"),
    NO_KEYS(503, "The keys of the issuer could not be fetched; retry in 5 seconds");

    private final int status;
    private final String reason;

    LoginFailure(int status, String reason) {
        this.status = status;
        this.reason = reason;
    }

    public int status() {
        return status;
    }

    public String reason() {
        return reason;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

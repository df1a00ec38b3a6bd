package dev.porthole.caller;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The identity provider whose JWTs are accepted.
 *
 * @param name the exact value of the {@code iss} claim
 * @param keysUrl where its keys are, or null to ask its discovery document
 * @param authorities a PEM file of the only certificate authorities to trust when fetching from it
 * @param bearerToken a file with the token that it wants in return for its keys
 */
public record Issuer(
        String name,
        Set<String> audiences,
        @Nullable URI keysUrl,
        @Nullable Path authorities,
        @Nullable Path bearerToken) {

    /**
     * Whoever can change the keys on their way can sign in as anyone, so plain HTTP must stay on this host.
     *
     * @throws IllegalArgumentException for any other URL
     */
    public static URI secureUrl(String text) {
        URI url = httpUrl(text);
        if (!"https".equalsIgnoreCase(url.getScheme()) && !isLoopback(url.getHost())) {
            throw new IllegalArgumentException("must be an https URL, or an http URL on loopback");
        }
        return url;
    }

    /** Throws IllegalArgumentException unless the text is an absolute HTTP or HTTPS URL. */
    public static URI httpUrl(String text) {
        try {
            URI url = new URI(text);
            if (url.getHost() != null
                    && url.getUserInfo() == null
                    && url.getFragment() == null
                    && String.valueOf(url.getScheme()).matches("(?i)https?")) {
                return url;
            }
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("is not a URL: " + e.getReason());
        }
        throw new IllegalArgumentException("must be a URL such as https://host/path, with no user or fragment");
    }

    private static boolean isLoopback(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address == null ? host.equalsIgnoreCase("localhost") : address.isLoopbackAddress();
    }
}

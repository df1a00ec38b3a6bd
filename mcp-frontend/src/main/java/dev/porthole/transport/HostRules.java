package dev.porthole.transport;

import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code Host} and {@code Origin} checks, which keep web pages out, also those that rebind their name to us. */
public final class HostRules {
    private static final Pattern AUTHORITY =
            Pattern.compile("(?:[\\w.-]{1,253}|\\[[0-9a-fA-F:.]{2,45}])(?::\\d{1,5})?");
    private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "[::1]");

    private final Set<String> known = new HashSet<>();
    private final boolean anyHost;

    /** Nearly every request names the same host as the one before it. */
    private volatile @Nullable String lastAllowed;

    HostRules(Set<String> allowed, InetAddress bound) {
        allowed.forEach(host -> known.add(host.toLowerCase(Locale.ROOT)));
        anyHost = allowed.isEmpty() && !bound.isLoopbackAddress();
        if (allowed.isEmpty()) {
            known.addAll(LOOPBACK);
            if (!anyHost && !(bound instanceof Inet6Address)) {
                known.add(NetUtil.toAddressString(bound));
            }
        }
    }

    /** Whether the text is a name or an address, with or without a port. */
    public static boolean isAuthority(String text) {
        return AUTHORITY.matcher(text).matches();
    }

    boolean allowsHost(String host) {
        if (host.equals(lastAllowed)) {
            return true;
        }
        boolean allowed = isAuthority(host) && (anyHost || isKnown(host));
        if (allowed) {
            lastAllowed = host;
        }
        return allowed;
    }

    /** Only the server's own origin: a name that it is known by, at the port that the request went to. */
    boolean allowsOrigin(String origin, String host) {
        String authority = origin.replaceFirst("(?i)^https?://", "");
        return !authority.equals(origin)
                && isAuthority(authority)
                && isKnown(authority)
                && isKnown(host)
                && authority.substring(portStart(authority)).equals(host.substring(portStart(host)));
    }

    private boolean isKnown(String authority) {
        String lowered = authority.toLowerCase(Locale.ROOT);
        return known.contains(lowered.substring(0, portStart(lowered))) || known.contains(lowered);
    }

    private static int portStart(String authority) {
        int colon = authority.lastIndexOf(':');
        return colon > authority.lastIndexOf(']') ? colon : authority.length();
    }
}

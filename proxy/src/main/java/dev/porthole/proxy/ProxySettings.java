package dev.porthole.proxy;

import dev.porthole.command.PageLimits;
import java.time.Duration;

public record ProxySettings(String uri, Duration connectTimeout, Duration queryTimeout, PageLimits pages) {
    /** The URI holds a password. */
    @Override
    public String toString() {
        return "ProxySettings[" + connectTimeout + ", " + queryTimeout + ", " + pages + "]";
    }
}

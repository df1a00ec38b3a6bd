package dev.porthole.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostRulesTest {
    private static final InetAddress EVERY_INTERFACE = new InetSocketAddress(0).getAddress();

    private final HostRules listed = new HostRules(Set.of("Data.example", "porthole:3000"), EVERY_INTERFACE);

    @ParameterizedTest
    @CsvSource({
        "data.example, true",
        "DATA.example:8443, true",
        "porthole:3000, true",
        "porthole:3001, false",
        "porthole, false",
        "localhost, false",
        "data.example@other.example, false"
    })
    void anEntryWithoutAPortMatchesAnyPort(String host, boolean allowed) {
        assertThat(listed.allowsHost(host)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "https://data.example, true",
        "https://data.example:8443, false",
        "https://data.example.other.example, false",
        "data.example, false",
        "file://, false"
    })
    void onlyTheServersOwnOriginIsAllowed(String origin, boolean allowed) {
        assertThat(listed.allowsOrigin(origin, "data.example")).isEqualTo(allowed);
    }

    @Test
    void whereAnyHostIsAllowedAPageThatReboundItsNameIsStillRefused() {
        HostRules open = new HostRules(Set.of(), EVERY_INTERFACE);

        assertThat(open.allowsHost("rebound.example:3000")).isTrue();
        assertThat(open.allowsOrigin("http://rebound.example:3000", "rebound.example:3000"))
                .isFalse();
    }
}

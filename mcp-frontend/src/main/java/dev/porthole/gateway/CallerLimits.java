package dev.porthole.gateway;

import dev.porthole.command.CallFailure;
import dev.porthole.command.Namespace;
import dev.porthole.limit.FairShare;
import dev.porthole.limit.Quotas;
import dev.porthole.limit.Sounding;
import dev.porthole.proxy.Proxy;
import dev.porthole.query.CheckedQuery;
import io.netty.channel.EventLoop;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A caller's limits: its role's where it sets them, and otherwise the settings'. */
final class CallerLimits {
    private final GatewaySettings settings;
    private final Quotas quotas = new Quotas();
    private final Map<Namespace, Sounding> soundings = new ConcurrentHashMap<>();
    private final FairShare share;
    private final Proxy proxy;
    private final EventLoop probeLoop;

    CallerLimits(GatewaySettings settings, Proxy proxy, EventLoop probeLoop) {
        this.proxy = proxy;
        this.probeLoop = probeLoop;
        this.settings = settings;
        this.share = settings.identity.hasOneCaller()
                ? FairShare.forOne(proxy.poolSize())
                : FairShare.amongMany(settings.narrowestShare, proxy.poolSize());
    }

    FairShare share() {
        return share;
    }

    FairShare.@Nullable Turn takeTurn(Access access, CheckedQuery query, Runnable begun) {
        Sounding probe = soundings.computeIfAbsent(
                query.namespaces().iterator().next(),
                read -> new Sounding(probeLoop, () -> proxy.probe(read, probeLoop)));
        return share.ask(access.caller().id(), probe, begun);
    }

    @Nullable
    CallFailure takeCall(Access access) {
        OptionalLong ofRole = access.role().callsPerMinute();
        return quotas.takeCall(access.caller().id(), ofRole.isPresent() ? ofRole : settings.callsPerMinute);
    }

    @Nullable
    CallFailure checkRowsLeft(Access access) {
        return quotas.checkRowsLeft(access.caller().id(), rowsPerHour(access));
    }

    @Nullable
    CallFailure takeRows(Access access, int rows) {
        return quotas.takeRows(access.caller().id(), rowsPerHour(access), rows);
    }

    private OptionalLong rowsPerHour(Access access) {
        OptionalLong ofRole = access.role().rowsPerHour();
        return ofRole.isPresent() ? ofRole : settings.rowsPerHour;
    }
}

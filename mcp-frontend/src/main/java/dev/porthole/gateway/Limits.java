package dev.porthole.gateway;

import dev.porthole.command.CallFailure;
import dev.porthole.limit.FairShare;
import dev.porthole.limit.Quotas;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A caller's limits: its role's where it sets them, and otherwise the settings'. */
final class Limits {
    private final GatewaySettings settings;
    private final Quotas quotas = new Quotas();
    private final FairShare share;

    Limits(GatewaySettings settings, int poolSize) {
        this.settings = settings;
        this.share = settings.identity.hasOneCaller()
                ? FairShare.forOne(poolSize)
                : FairShare.amongMany(settings.narrowestShare, poolSize);
    }

    FairShare share() {
        return share;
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

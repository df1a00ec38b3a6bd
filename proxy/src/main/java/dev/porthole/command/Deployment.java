package dev.porthole.command;

/**
 * What a rewrite must know of the servers.
 *
 * @param sharded whether commands go through {@code mongos}, directly or behind a load balancer
 * @param oneMember whether a query can keep to one member, since each member stores documents in an order of its own
 * @param wireVersion the lowest {@code maxWireVersion} among them
 * @param newestWireVersion the highest, which differs during an upgrade
 */
public record Deployment(boolean sharded, boolean oneMember, int wireVersion, int newestWireVersion) {
    private static final int WIRE_VERSION_8_0 = 25;
    private static final int WIRE_VERSION_8_3 = 28;

    public Deployment(boolean sharded, boolean oneMember, int wireVersion) {
        this(sharded, oneMember, wireVersion, wireVersion);
    }

    /** Whether null matches a dotted path through an array's scalars, as it does after 8.3. */
    public boolean matchesNullThroughScalars() {
        return newestWireVersion > WIRE_VERSION_8_3;
    }

    /** Shards are upgraded before their {@code mongos}, which does not tell their version. */
    public boolean mayMatchNullThroughScalars() {
        return matchesNullThroughScalars() || (sharded && newestWireVersion >= WIRE_VERSION_8_0);
    }

    public Deployment onAnyMember() {
        return new Deployment(sharded, false, wireVersion, newestWireVersion);
    }
}

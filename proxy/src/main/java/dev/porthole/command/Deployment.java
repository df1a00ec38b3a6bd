package dev.porthole.command;

/**
 * What a rewrite must know of the servers.
 *
 * @param sharded whether commands go through {@code mongos}, directly or behind a load balancer
 * @param oneMember whether reads keep to one member, since each member stores documents in an order of its own
 * @param wireVersion the lowest {@code maxWireVersion} among them
 * @param newestWireVersion the highest, which differs during an upgrade
 */
public record Deployment(boolean sharded, boolean oneMember, int wireVersion, int newestWireVersion) {
    public Deployment(boolean sharded, boolean oneMember, int wireVersion) {
        this(sharded, oneMember, wireVersion, wireVersion);
    }

    public Deployment onAnyMember() {
        return new Deployment(sharded, false, wireVersion, newestWireVersion);
    }
}

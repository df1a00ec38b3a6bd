package dev.porthole.cluster;

/** Counts over all servers. Monitoring connections are left out. */
public record PoolStats(int connections, int inUse, int waiting, long gateRefusals) {}

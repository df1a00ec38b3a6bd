package dev.porthole.memory;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs that connections were closed for want of memory, at most once a minute. To be run every second. */
public final class DropWarning implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(DropWarning.class);

    private final MemoryAccount account;
    private long reported;
    private long quietUntil = System.nanoTime();

    public DropWarning(MemoryAccount account) {
        this.account = account;
    }

    @Override
    public void run() {
        long dropped = account.dropped();
        if (dropped > reported && System.nanoTime() - quietUntil >= 0) {
            LOG.warn(
                    "Closed {} connections, since peers held all {} MiB that they may. Unless this is a flood, give Porthole more memory",
                    dropped - reported,
                    account.budget() >> 20);
            reported = dropped;
            quietUntil = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        }
    }
}

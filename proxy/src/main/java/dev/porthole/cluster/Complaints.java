package dev.porthole.cluster;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;

/** Warnings that every call could repeat. Each is logged once a minute, for as long as it recurs. */
public final class Complaints {
    private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_PER_PERIOD = 100;

    private final Logger log;
    private final Set<String> logged = new HashSet<>();
    private long periodStartNanos;

    public Complaints(Logger log) {
        this.log = log;
    }

    public void warn(String complaint) {
        if (isNews(complaint)) {
            log.warn("{}", complaint);
        }
    }

    private synchronized boolean isNews(String complaint) {
        long now = System.nanoTime();
        if (logged.isEmpty() || now - periodStartNanos >= PERIOD_NANOS) {
            logged.clear();
            periodStartNanos = now;
        }
        return logged.size() < MAX_PER_PERIOD && logged.add(complaint);
    }
}

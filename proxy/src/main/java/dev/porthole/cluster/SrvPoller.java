package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.wire.Blocking;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks an SRV name up until it answers, and then follows it for as long as it lists {@code mongos} routers. */
final class SrvPoller {
    static final Duration INTERVAL = Duration.ofSeconds(60);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(SrvPoller.class);

    private final SrvRecords records;
    private final Topology topology;
    private final Duration interval;
    private volatile String lastFailure = "";

    SrvPoller(SrvRecords records, Topology topology, Duration interval) {
        this.records = records;
        this.topology = topology;
        this.interval = interval;
    }

    void start(Consumer<SrvRecords.Seeds> onSeeds) {
        Blocking.call(records::seeds).whenComplete((seeds, failure) -> {
            if (failure == null) {
                onSeeds.accept(seeds);
                later(interval, this::poll);
            } else {
                log(failure);
                later(RETRY, () -> start(onSeeds));
            }
        });
    }

    private void poll() {
        List<ServerAddress> inUse = topology.hostsFollowingSrv();
        if (inUse == null) {
            return;
        }
        Blocking.call(() -> records.refresh(inUse)).whenComplete((hosts, failure) -> {
            if (failure == null) {
                lastFailure = "";
                topology.replaceHosts(hosts);
            } else {
                log(failure);
            }
            later(interval, this::poll);
        });
    }

    private void later(Duration delay, Runnable task) {
        if (!topology.isClosed()) {
            topology.loop().schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private void log(Throwable failure) {
        String message = String.valueOf(WireFailure.of(Step.DNS, failure).getMessage());
        if (!message.equals(lastFailure)) {
            lastFailure = message;
            LOG.warn("MongoDB: {}", message);
        }
    }
}

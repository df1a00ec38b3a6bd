package dev.porthole.admin;

import dev.porthole.memory.MemoryAccount;
import dev.porthole.proxy.Proxy;
import dev.porthole.reload.WatchedFile;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;

/** The metrics of the admin port. */
public final class PrometheusMetrics implements Metrics {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter calls = counter("porthole_calls_total", "Calls, by how they ended", "tool", "verdict");
    private final Counter rows = counter("porthole_rows_total", "Rows returned", "tool");
    private final Counter bytes = counter("porthole_reply_bytes_total", "Bytes of pages returned", "tool");
    private final Counter loginFailures = counter("porthole_login_failures_total", "Requests turned away", "reason");
    private final Histogram durations = Histogram.builder()
            .name("porthole_call_duration_seconds")
            .help("Time from a call's arrival to its record")
            .labelNames("tool")
            .classicOnly()
            .classicUpperBounds(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
            .withoutExemplars()
            .register(registry);

    public PrometheusMetrics(
            Proxy proxy, IntSupplier waitingForShare, MemoryAccount memory, List<WatchedFile<?>> files) {
        gauge("porthole_mongodb_up", "1 while a suitable MongoDB server is known", () -> proxy.isReady() ? 1 : 0);
        gauge(
                "porthole_pool_connections",
                "Open connections to MongoDB",
                () -> proxy.stats().connections());
        gauge(
                "porthole_pool_in_use",
                "Connections that are running a call",
                () -> proxy.stats().inUse());
        gauge(
                "porthole_pool_waiting",
                "Calls waiting for a connection",
                () -> proxy.stats().waiting());
        gauge("porthole_share_waiting", "Calls waiting for their caller's share", waitingForShare::getAsInt);
        gauge("porthole_heap_used_bytes", "Java heap in use", PrometheusMetrics::heapInUse);
        gauge("porthole_peer_memory_bytes", "What connections and calls are estimated to hold", memory::used);
        gauge("porthole_peer_memory_limit_bytes", "The most that they may hold", memory::budget);
        total("porthole_connections_dropped_total", "Connections closed for want of memory", memory::dropped);
        total(
                "porthole_gate_refusals_total",
                "Commands that the frame gate stopped; each is a bug",
                () -> proxy.stats().gateRefusals());
        GaugeWithCallback.builder()
                .name("porthole_file_current")
                .help("0 while a file on disk is missing or has a mistake")
                .labelNames("file")
                .callback(value -> files.forEach(file -> value.call(file.isCurrent() ? 1 : 0, file.name())))
                .register(registry);
    }

    @Override
    public void call(String tool, String verdict, long nanos, int rows, int bytes) {
        calls.labelValues(tool, verdict).inc();
        durations.labelValues(tool).observe(nanos / 1e9);
        this.rows.labelValues(tool).inc(rows);
        this.bytes.labelValues(tool).inc(bytes);
    }

    @Override
    public void loginFailure(String reason) {
        loginFailures.labelValues(reason).inc();
    }

    void writeTo(OutputStream out) throws IOException {
        PrometheusTextFormatWriter.create().write(out, registry.scrape());
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    private void gauge(String name, String help, DoubleSupplier reading) {
        GaugeWithCallback.builder()
                .name(name)
                .help(help)
                .callback(value -> value.call(reading.getAsDouble()))
                .register(registry);
    }

    private void total(String name, String help, DoubleSupplier reading) {
        CounterWithCallback.builder()
                .name(name)
                .help(help)
                .callback(value -> value.call(reading.getAsDouble()))
                .register(registry);
    }

    private static double heapInUse() {
        return (double)
                (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    }
}

package dev.porthole.demo.bench.traffic;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.demo.process.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** What a spell of closed-loop calls gave: each connection sends its next call when its last is answered and checked. */
public final class Traffic {
    private final long[] times;
    private final Duration elapsed;

    private Traffic(LongStream times, Duration elapsed) {
        this.times = times.sorted().toArray();
        this.elapsed = elapsed;
    }

    public long calls() {
        return times.length;
    }

    public Duration elapsed() {
        return elapsed;
    }

    public Duration p99() {
        return Duration.ofNanos(times[(int) Math.ceil(times.length * 0.99) - 1]);
    }

    public Traffic plus(Traffic other) {
        return new Traffic(
                LongStream.concat(LongStream.of(times), LongStream.of(other.times)), elapsed.plus(other.elapsed));
    }

    /** Throws at the first reply that is wrong. */
    public static Traffic run(List<Connection> connections, List<Call> calls, Duration length) {
        long start = System.nanoTime();
        List<Client> clients = new ArrayList<>();
        for (Connection connection : connections) {
            int first = clients.size() * calls.size() / connections.size();
            clients.add(new Client(connection, calls, first, start + length.toNanos()));
        }
        clients.forEach(Client::callNext);
        CompletableFuture.allOf(clients.stream().map(client -> client.done).toArray(CompletableFuture<?>[]::new))
                .orTimeout(length.plus(Waiting.PATIENCE).toSeconds(), SECONDS)
                .join();
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        return new Traffic(clients.stream().flatMapToLong(client -> client.times.build()), elapsed);
    }

    private static final class Client {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        final LongStream.Builder times = LongStream.builder();

        private final Connection connection;
        private final List<Call> calls;
        private final long deadline;
        private int next;

        Client(Connection connection, List<Call> calls, int first, long deadline) {
            this.connection = connection;
            this.calls = calls;
            this.next = first;
            this.deadline = deadline;
        }

        /** Loops rather than recurses when a reply is there before it is waited for. */
        void callNext() {
            CompletableFuture<Boolean> more;
            do {
                more = call();
            } while (more.isDone() && !more.isCompletedExceptionally() && more.join());
            more.whenComplete((again, failure) -> {
                if (failure != null) {
                    done.completeExceptionally(failure);
                } else if (again) {
                    callNext();
                } else {
                    done.complete(null);
                }
            });
        }

        private CompletableFuture<Boolean> call() {
            Call call = calls.get(next++ % calls.size());
            long sent = System.nanoTime();
            return connection.send(call.request()).thenApply(reply -> {
                long now = System.nanoTime();
                times.add(now - sent);
                call.check(reply);
                return now - deadline < 0;
            });
        }
    }
}

package dev.porthole.flood;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Many connections that send the same kind of thing, from one thread, until it is closed. */
final class Flood implements AutoCloseable {
    /** A connection that reads nothing cannot see that it was dropped, so each is replaced in time. */
    private static final Duration LIFETIME = Duration.ofSeconds(15);

    private static final Duration PAUSE = Duration.ofMillis(10);

    /** Requests that were sent whole, or cut off. */
    final AtomicLong sent = new AtomicLong();

    private final InetSocketAddress target;
    private final Supplier<byte[]> requests;
    private final boolean awaitsReplies;
    private final ByteBuffer ignored = ByteBuffer.allocateDirect(1 << 16);
    private final Thread thread;
    private volatile boolean closed;

    /** @param awaitsReplies whether each reply is followed by another request; otherwise nothing is ever read */
    Flood(InetSocketAddress target, int connections, boolean awaitsReplies, Supplier<byte[]> requests) {
        this.target = target;
        this.requests = requests;
        this.awaitsReplies = awaitsReplies;
        List<Peer> peers = Stream.generate(Peer::new).limit(connections).toList();
        thread = new Thread(() -> {
            while (!closed) {
                peers.forEach(Peer::advance);
                LockSupport.parkNanos(PAUSE.toNanos());
            }
            peers.forEach(Peer::hangUp);
        });
        thread.start();
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Peer {
        private SocketChannel socket;
        private ByteBuffer unsent;
        private boolean counted;
        private long openedAt;

        void advance() {
            try {
                if (socket == null) {
                    connect();
                } else if (System.nanoTime() - openedAt > LIFETIME.toNanos()) {
                    hangUp();
                } else if (socket.isConnected() || socket.finishConnect()) {
                    exchange();
                }
            } catch (IOException dropped) {
                hangUp();
            }
        }

        private void connect() throws IOException {
            socket = SocketChannel.open();
            socket.configureBlocking(false);
            socket.setOption(StandardSocketOptions.SO_LINGER, 0);
            socket.setOption(StandardSocketOptions.SO_RCVBUF, 4096);
            socket.connect(target);
            openedAt = System.nanoTime();
            nextRequest();
        }

        private void exchange() throws IOException {
            if (unsent.hasRemaining()) {
                // The JDK copies all that it is offered, however little the socket takes.
                int written = socket.write(unsent.slice(unsent.position(), Math.min(unsent.remaining(), 1 << 17)));
                unsent.position(unsent.position() + written);
                if (!unsent.hasRemaining()) {
                    count();
                }
            } else if (awaitsReplies) {
                int read = socket.read(ignored.clear());
                if (read < 0) {
                    hangUp();
                } else if (read > 0) {
                    nextRequest();
                }
            }
        }

        private void nextRequest() {
            unsent = ByteBuffer.wrap(requests.get());
            counted = false;
        }

        private void count() {
            if (!counted) {
                counted = true;
                sent.incrementAndGet();
            }
        }

        void hangUp() {
            try (SocketChannel old = socket) {
                socket = null;
                if (old != null) {
                    count();
                }
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}

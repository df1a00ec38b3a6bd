package dev.porthole.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.gateway.Access;
import dev.porthole.gateway.Admission;
import dev.porthole.gateway.Denial;
import dev.porthole.gateway.Gateway;
import dev.porthole.mcp.Dispatcher;
import dev.porthole.mcp.Message;
import dev.porthole.mcp.Reply;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One message a line. Pipes block, so one thread reads and one writes; all else happens on the event loop. A burst
 * waits its turn, and a client that stops reading stops being read.
 */
public final class StdioTransport implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(StdioTransport.class);

    private static final int MAX_RUNNING = 32;

    private static final byte[] LISTS_CHANGED = """
            {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}
            {"jsonrpc":"2.0","method":"notifications/resources/list_changed"}
            """.getBytes(UTF_8);

    private final Dispatcher dispatcher;
    private final Gateway gateway;
    private final EventLoop loop;
    private final LineOutput output;

    private final CompletableFuture<Void> finished = new CompletableFuture<>();

    // Confined to the event loop.
    private final Queue<Call> waiting = new ArrayDeque<>();
    private final List<Call> running = new ArrayList<>();
    private boolean initialized;
    private boolean draining;

    /** Whether the loop is to be woken when replies have been written. */
    private volatile boolean awaitsOutput;

    private StdioTransport(Dispatcher dispatcher, Gateway gateway, EventLoop loop, OutputStream output) {
        this.dispatcher = dispatcher;
        this.gateway = gateway;
        this.loop = loop;
        this.output = new LineOutput(output, loop, new Progress());
    }

    public static Transport start(
            Dispatcher dispatcher,
            Gateway gateway,
            EventLoop loop,
            InputStream input,
            OutputStream output,
            int maxLineBytes) {
        StdioTransport transport = new StdioTransport(dispatcher, gateway, loop, output);
        gateway.onPolicyChange(() -> loop.execute(transport::announceChange));
        new Thread(() -> transport.read(input, maxLineBytes), "stdin").start();
        return transport;
    }

    @Override
    public void drain() {
        loop.execute(() -> {
            draining = true;
            advance();
        });
    }

    @Override
    public CompletableFuture<Void> finished() {
        return finished;
    }

    private void read(InputStream input, int maxLineBytes) {
        try {
            new MessageInput(
                            input,
                            maxLineBytes,
                            gateway.memory(),
                            burst -> loop.execute(() -> burst.forEach(each -> receive(each.message(), each.cost()))))
                    .readAll();
        } catch (IOException | InterruptedException | RejectedExecutionException e) {
            LOG.warn("Stopped reading stdin: {}", e.getMessage());
        } finally {
            drain();
        }
    }

    private void receive(Message message, int cost) {
        if (message instanceof Message.Request request) {
            Call call = new Call(request, cost);
            if (draining) {
                call.answer(Reply.unavailable(call.request.id(), "Porthole is shutting down"));
            } else if (call.request.method().equals("ping")) {
                // A client takes a late answer to mean that the server is dead.
                call.start();
            } else {
                waiting.add(call);
            }
        } else if (message instanceof Message.Invalid invalid) {
            send(invalid.reply(), cost);
        } else {
            release(cost);
            if (message instanceof Message.Cancellation cancellation) {
                waiting.removeIf(call -> call.cancelIf(cancellation.requestId()));
                running.removeIf(call -> call.cancelIf(cancellation.requestId()));
            }
        }
        advance();
    }

    private void advance() {
        // Set before the count is read, so that a write that ends meanwhile is not missed.
        awaitsOutput = true;
        // Replies that wait for the pipe hold memory, so they count as running.
        while (running.size() + output.unwritten() < MAX_RUNNING && !waiting.isEmpty()) {
            waiting.remove().start();
        }
        awaitsOutput = draining || !waiting.isEmpty();
        if (draining && waiting.isEmpty() && running.isEmpty() && output.unwritten() == 0) {
            finished.complete(null);
        }
    }

    private void release(int cost) {
        gateway.memory().release(MessageInput.PEER, cost);
    }

    private void announceChange() {
        if (initialized) {
            output.add(Unpooled.wrappedBuffer(LISTS_CHANGED), 0);
        }
    }

    private void send(Reply reply, int cost) {
        output.add(reply.encode(Unpooled.buffer(reply.expectedSize())).writeByte('\n'), cost);
    }

    private final class Progress implements LineOutput.Listener {
        @Override
        public void onWritten(int cost) {
            release(cost);
            if (awaitsOutput) {
                loop.execute(StdioTransport.this::advance);
            }
        }

        @Override
        public void onClosed() {
            finished.complete(null);
        }
    }

    private final class Call {
        private final Message.Request request;
        private final int cost;
        private @Nullable Future<Reply> work;

        Call(Message.Request request, int cost) {
            this.request = request;
            this.cost = cost;
        }

        void start() {
            Admission admission = gateway.admissions().admitLocal(null);
            if (admission instanceof Denial denial) {
                answer(Reply.refusal(request.id(), denial.reason()));
                return;
            }
            running.add(this);
            initialized |= request.method().equals("initialize");
            Future<Reply> reply = dispatcher.dispatch(request, request.isModern(), (Access) admission, loop);
            work = reply;
            reply.addListener(done -> {
                if (!done.isCancelled()) {
                    answer(reply.syncUninterruptibly().getNow());
                }
            });
        }

        void answer(Reply reply) {
            running.remove(this);
            send(reply, cost);
        }

        boolean cancelIf(Object id) {
            if (!request.id().equals(id) || (work != null && !work.cancel(false))) {
                return false;
            }
            release(cost);
            return true;
        }
    }
}

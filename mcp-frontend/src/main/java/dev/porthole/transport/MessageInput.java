package dev.porthole.transport;

import dev.porthole.mcp.Message;
import dev.porthole.mcp.RequestIds;
import dev.porthole.memory.MemoryAccount;
import dev.porthole.memory.Weights;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads a message from each line, for as long as there is memory to hold them. It blocks. */
final class MessageInput {
    /** The cost is reserved for {@link #PEER}, and must be released. */
    record Received(Message message, int cost) {}

    static final String PEER = "stdin";

    private static final int MAX_BACKLOG = 16_384;

    private final LineInput lines;
    private final int maxLineBytes;
    private final MemoryAccount memory;
    private final Consumer<List<Received>> receiver;
    private final List<Received> burst = new ArrayList<>();

    /** Messages that arrived together go to the receiver together, and never wait for input that has yet to come. */
    MessageInput(InputStream input, int maxLineBytes, MemoryAccount memory, Consumer<List<Received>> receiver) {
        this.lines = new LineInput(input);
        this.maxLineBytes = maxLineBytes;
        this.memory = memory;
        this.receiver = receiver;
    }

    void readAll() throws IOException, InterruptedException {
        while (lines.nextLine()) {
            byte[] line = lines.readNBytes(maxLineBytes + 1);
            if (!isBlank(line)) {
                add(line);
            }
            if (!lines.holdsNextLine()) {
                handOver();
            }
        }
    }

    private void add(byte[] line) throws InterruptedException {
        int weight = Weights.ofCall(line);
        int room = memory.roomForLargeCalls();
        boolean fits = line.length <= maxLineBytes && weight <= room;
        // A refusal keeps little but the id, which may be as long as the line.
        int cost = Math.min(room, Math.max(fits ? weight : line.length, room / MAX_BACKLOG));
        if (!memory.tryReserve(PEER, cost)) {
            handOver();
            memory.reserve(PEER, cost);
        }
        burst.add(new Received(fits ? Message.parse(line) : refusal(line), cost));
    }

    private Message refusal(byte[] start) {
        return start.length <= maxLineBytes
                ? Message.tooHeavy(start)
                : Message.oversized(
                        RequestIds.find(new SequenceInputStream(new ByteArrayInputStream(start), lines)), maxLineBytes);
    }

    private void handOver() {
        if (!burst.isEmpty()) {
            receiver.accept(List.copyOf(burst));
            burst.clear();
        }
    }

    private static boolean isBlank(byte[] line) {
        for (byte b : line) {
            if (b != ' ' && b != '\t' && b != '\r') {
                return false;
            }
        }
        return true;
    }
}

package dev.porthole.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A name server on loopback that knows SRV and TXT records. */
final class MockDns implements AutoCloseable {
    private static final int TXT = 16;
    private static final int SRV = 33;
    private static final int HEADER = 12;

    final AtomicInteger queries = new AtomicInteger();
    private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    private final Map<String, List<byte[]>> records = new ConcurrentHashMap<>();

    MockDns() throws IOException {
        Thread thread = new Thread(this::serve, "mock-dns");
        thread.setDaemon(true);
        thread.start();
    }

    String resolver() {
        return "dns://127.0.0.1:" + socket.getLocalPort();
    }

    /** Each target is {@code host:port}. */
    void srv(String name, String... targets) {
        records.put(SRV + name, Arrays.stream(targets).map(MockDns::srvData).toList());
    }

    /** A bar divides the strings of one record. */
    void txt(String name, String... texts) {
        records.put(
                TXT + name,
                Arrays.stream(texts).map(text -> counted(text.split("\\|"))).toList());
    }

    private static byte[] srvData(String target) {
        String[] parts = target.split(":");
        byte[] labels = counted(parts[0].split("\\."));
        return ByteBuffer.allocate(7 + labels.length)
                .putInt(0)
                .putShort((short) Integer.parseInt(parts[1]))
                .put(labels)
                .array();
    }

    private static byte[] counted(String[] strings) {
        StringBuilder bytes = new StringBuilder();
        for (String string : strings) {
            bytes.append((char) string.length()).append(string);
        }
        return bytes.toString().getBytes(US_ASCII);
    }

    private void serve() {
        try {
            while (true) {
                DatagramPacket query = new DatagramPacket(new byte[512], 512);
                socket.receive(query);
                ByteBuffer answer = answer(query.getData());
                socket.send(new DatagramPacket(answer.array(), answer.position(), query.getSocketAddress()));
                queries.incrementAndGet();
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private ByteBuffer answer(byte[] query) {
        StringJoiner name = new StringJoiner(".");
        int at = HEADER;
        for (; query[at] != 0; at += query[at] + 1) {
            name.add(new String(query, at + 1, query[at], US_ASCII));
        }
        int type = query[at + 2];
        List<byte[]> found = records.getOrDefault(type + name.toString(), List.of());
        ByteBuffer answer = ByteBuffer.allocate(512).put(query, 0, at + 5);
        answer.putShort(2, (short) 0x8580).putShort(6, (short) found.size()).putInt(8, 0);
        for (byte[] data : found) {
            answer.putShort((short) (0xc000 | HEADER)).putShort((short) type).putShort((short) 1);
            answer.putInt(60).putShort((short) data.length).put(data);
        }
        return answer;
    }

    @Override
    public void close() {
        socket.close();
    }
}

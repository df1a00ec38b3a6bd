package dev.porthole.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineInputTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100, 16_384, 100_000})
    void linesAreTheSameHoweverTheirBytesArrive(int bytesARead) throws IOException {
        int most = 50;
        Random random = new Random(bytesARead);
        List<String> sent = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            sent.add(Character.toString('a' + i % 26).repeat(random.nextInt(i % 500 == 0 ? 40_000 : 60)));
        }
        sent.add("no newline at the end");
        LineInput lines =
                new LineInput(new ByteArrayInputStream(String.join("\n", sent).getBytes(UTF_8)) {
                    @Override
                    public synchronized int read(byte[] into, int offset, int length) {
                        return super.read(into, offset, Math.min(length, bytesARead));
                    }
                });

        List<String> received = new ArrayList<>();
        while (lines.nextLine()) {
            received.add(new String(lines.readNBytes(most), UTF_8));
        }

        assertThat(received)
                .isEqualTo(sent.stream()
                        .map(line -> line.substring(0, Math.min(most, line.length())))
                        .toList());
    }
}

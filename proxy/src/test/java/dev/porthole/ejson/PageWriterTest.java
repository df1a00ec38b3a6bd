package dev.porthole.ejson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

class PageWriterTest {
    private static byte[] bson(String json) {
        RawBsonDocument document = RawBsonDocument.parse(json);
        return Arrays.copyOf(
                document.getByteBuffer().array(), document.getByteBuffer().remaining());
    }

    /** Feeds rows as the pool does: up to the capacity, and until the writer has had enough. */
    private static String page(PageWriter writer, List<String> rows) {
        long room = writer.capacity();
        for (String row : rows) {
            byte[] bytes = bson(row);
            room -= bytes.length;
            if (room < 0) {
                writer.overflow();
                break;
            }
            if (!writer.accept(bytes, 0)) {
                break;
            }
        }
        return new String(writer.finish().json(), UTF_8);
    }

    private static String row(int number, int padding) {
        return "{n: " + number + ", p: '" + "x".repeat(padding) + "'}";
    }

    @Test
    void theRowPastTheLimitOnlySaysThatThereIsMore() {
        assertThat(page(PageWriter.documents(4, 2, 1000, true), List.of("{a: 1}", "{a: 2}", row(3, 100_000))))
                .isEqualTo("{\"documents\":[{\"a\":1},{\"a\":2}],\"returned\":2,\"hasMore\":true,\"nextSkip\":6}");
    }

    @Test
    void aRandomQueryGetsNoNextSkip() {
        assertThat(page(PageWriter.values(0, 1, 1000, false), List.of("{_id: 'a'}", "{_id: 'b'}")))
                .isEqualTo("{\"values\":[\"a\"],\"returned\":1,\"hasMore\":true}");
    }

    @Test
    void aCountIsZeroWithoutARow() {
        assertThat(page(PageWriter.count(), List.of())).isEqualTo("{\"count\":0}");
        assertThat(page(PageWriter.count(), List.of("{n: 5000000000, ok: 1}"))).isEqualTo("{\"count\":5000000000}");
    }

    @Test
    void aReplyOfExactlyTheBudgetIsNotCut() {
        List<String> rows = List.of(row(1, 200), row(2, 200));
        String whole = page(PageWriter.documents(0, 5, 1000, true), rows);

        assertThat(page(PageWriter.documents(0, 5, whole.length(), true), rows)).isEqualTo(whole);
        assertThat(page(PageWriter.documents(0, 5, whole.length() - 1, true), rows))
                .contains("\"returned\":1,\"hasMore\":true,\"nextSkip\":1,\"truncated\":true,\"note\":");
    }

    @Test
    void aDocumentOverTheBudgetIsReportedAndPassedOver() {
        assertThat(page(PageWriter.documents(7, 5, 1000, true), List.of(row(1, 2000), row(2, 0))))
                .startsWith("{\"documents\":[],\"returned\":0,\"hasMore\":true,\"nextSkip\":8,\"truncated\":true")
                .contains("The document at skip 7 does not fit in 1000 bytes");
        assertThat(page(PageWriter.documents(7, 5, 1000, true), List.of(row(1, 2000))))
                .contains("\"hasMore\":false,\"truncated\":true");
    }

    @Test
    void pagingAccountsForEveryRowOnceAndStaysWithinTheBudget() {
        Random random = new Random(3);
        for (int run = 0; run < 200; run++) {
            int budget = 150 + random.nextInt(1000);
            int limit = 1 + random.nextInt(30);
            List<String> rows = new ArrayList<>();
            List<Integer> sizes = new ArrayList<>();
            for (int n = 0; n < 40; n++) {
                sizes.add(random.nextInt(1 << random.nextInt(15)));
                rows.add(row(n, sizes.get(n)));
            }
            int next = 0;
            for (boolean more = true; more; ) {
                List<String> batch = rows.subList(next, Math.min(rows.size(), next + limit + 1));
                String json = page(PageWriter.documents(next, limit, budget, true), batch);
                BsonDocument reply = BsonDocument.parse(json);
                assertThat(json.length()).isLessThanOrEqualTo(budget);
                for (BsonValue document : reply.getArray("documents")) {
                    assertThat(document).isEqualTo(BsonDocument.parse(rows.get(next++)));
                }
                if (reply.containsKey("truncated")
                        && reply.getArray("documents").isEmpty()) {
                    assertThat(sizes.get(next++)).isGreaterThan(budget - 120);
                }
                more = reply.getBoolean("hasMore").getValue();
                if (more) {
                    assertThat(reply.getNumber("nextSkip").intValue()).isEqualTo(next);
                }
            }
            assertThat(next).isEqualTo(rows.size());
        }
    }

    @Test
    void theCapacityHoldsTheDensestDocumentThatFits() {
        int budget = 262_144;
        String zeros = "{a: [" + String.join(",", Collections.nCopies(budget / 2 - 30, "NumberLong(0)")) + "]}";
        PageWriter writer = PageWriter.documents(0, 1, budget, true);

        assertThat(writer.capacity()).isLessThan(bson(zeros).length * 11L / 10);
        assertThat(page(writer, List.of(zeros))).endsWith("\"returned\":1,\"hasMore\":false}");
    }
}

package dev.porthole.demo.bench.loads;

import java.util.Comparator;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * One call to make, and its right answer: documents, distinct values, a count, or the readable fields of a collection.
 * A refusal has no rows.
 */
public record Input(String load, int questionIndex, String key, Question question, List<BsonValue> expected) {
    /** The rows of MongoDB's reply to a hand-written command. */
    public static List<BsonValue> rowsOf(BsonDocument reply) {
        if (reply.containsKey("cursor")) {
            return reply.getDocument("cursor").getArray("firstBatch");
        }
        return reply.containsKey("values") ? reply.getArray("values") : List.of(reply.getNumber("n"));
    }

    /** As {@link #check}, for a server that runs counts and distincts by {@link Question#pipeline}. */
    public void checkTranslated(List<BsonValue> rows) {
        check(
                question.command().has("find") || question.command().has("aggregate")
                        ? rows
                        : rows.stream()
                                .<BsonValue>map(row -> row.asDocument().get("value"))
                                .toList());
    }

    /** Throws unless these are the right rows. Documents must be in order; other values need not be. */
    public void check(List<BsonValue> rows) {
        if (!inOrder(rows).equals(inOrder(expected))) {
            throw new IllegalStateException("wrong rows for " + question.arguments() + "; expected " + expected);
        }
    }

    private static List<BsonValue> inOrder(List<BsonValue> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(row -> row.isDocument() ? "" : row.toString()))
                .toList();
    }
}

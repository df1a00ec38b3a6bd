package dev.porthole.promise;

import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * What a caller gets for one call.
 *
 * @param status {@code ANSWERED}, {@code REFUSED}, or the kind of the failure
 * @param text the page, or the words of the error
 */
record Reply(String status, String text) {
    static final String ANSWERED = "ANSWERED";
    static final String REFUSED = "REFUSED";
    static final String REJECTED = "REJECTED";

    boolean is(String wanted) {
        return status.equals(wanted);
    }

    BsonDocument page() {
        if (!is(ANSWERED)) {
            throw new AssertionError("Expected an answer, but got " + this);
        }
        return BsonDocument.parse(text);
    }

    List<BsonValue> rows() {
        return rowsOf(page());
    }

    static List<BsonValue> rowsOf(BsonDocument page) {
        return page.containsKey("count")
                ? List.of(page.get("count"))
                : page.getArray(page.containsKey("values") ? "values" : "documents");
    }

    @Override
    public String toString() {
        return status + " " + text;
    }
}

package dev.porthole.promise;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * The pages of one query, followed by {@code nextSkip}.
 *
 * @param complete whether the last page said that there is no more
 */
record Answer(List<BsonValue> rows, List<Reply> replies, boolean complete) {
    static Answer follow(long firstSkip, int mostPages, LongFunction<Reply> pageAt) {
        List<BsonValue> rows = new ArrayList<>();
        List<Reply> replies = new ArrayList<>();
        for (long skip = firstSkip; replies.size() < mostPages; ) {
            Reply reply = pageAt.apply(skip);
            replies.add(reply);
            if (!reply.is(Reply.ANSWERED)) {
                break;
            }
            BsonDocument page = reply.page();
            rows.addAll(Reply.rowsOf(page));
            if (!page.containsKey("nextSkip")) {
                return new Answer(
                        rows,
                        replies,
                        !page.containsKey("hasMore")
                                || !page.getBoolean("hasMore").getValue());
            }
            skip = page.getNumber("nextSkip").longValue();
        }
        return new Answer(rows, replies, false);
    }

    Reply last() {
        return replies.get(replies.size() - 1);
    }

    boolean failed() {
        return !last().is(Reply.ANSWERED);
    }

    /** How it ended, in words that are the same for twins. */
    String ending() {
        return failed() ? last().toString() : replies.size() + " pages, complete: " + complete;
    }
}

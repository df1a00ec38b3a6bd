package dev.porthole.ejson;

import static dev.porthole.ejson.JsonBuffer.ascii;

import dev.porthole.command.Page;
import dev.porthole.command.Rows;
import java.util.Arrays;
import org.bson.BsonSerializationException;
import org.jspecify.annotations.Nullable;

/** Turns a command's rows into a tool's reply as they arrive. A command asks for one row more than the limit. */
public abstract class PageWriter implements Rows {
    /** Room for what encloses one row: its length, the name of a value, and any fields after that. */
    private static final int ROW_OVERHEAD = 64;

    private PageWriter() {}

    /** Writes {@code {documents, returned, hasMore, nextSkip}}; only a {@code repeatable} query gets the last. */
    public static PageWriter documents(long skip, int limit, int maxBytes, boolean repeatable) {
        return new Listing(true, skip, limit, maxBytes, repeatable);
    }

    /** As {@link #documents}, but lists the first field of each row, under {@code values}. */
    public static PageWriter values(long skip, int limit, int maxBytes, boolean repeatable) {
        return new Listing(false, skip, limit, maxBytes, repeatable);
    }

    /** Writes {@code {count}} from the field {@code n} of the first row, or 0 if there is no row. */
    public static PageWriter count() {
        return new Count();
    }

    /** Ends the reply. Call it once. */
    public abstract Page finish();

    /** Whether the query found nothing. */
    public abstract boolean isEmpty();

    /** Whether the finished reply says that there are more rows. */
    public abstract boolean hasMore();

    private static final class Count extends PageWriter {
        private static final byte[] N = ascii("n");

        private long count;

        @Override
        public long capacity() {
            // The count command's reply also carries the cluster time and its signature.
            return 4096;
        }

        @Override
        public boolean accept(byte[] bson, int offset) {
            BsonCursor row = new BsonCursor(bson, offset, bson.length);
            if (!row.seek(N)) {
                throw notACount();
            }
            count = switch (row.type()) {
                case INT32 -> row.int32();
                case INT64 -> row.int64(0);
                case DOUBLE -> (long) Double.longBitsToDouble(row.int64(0));
                default -> throw notACount();
            };
            return true;
        }

        @Override
        public void overflow() {
            throw notACount();
        }

        @Override
        public Page finish() {
            return new Page(ascii("{\"count\":" + count + "}"), 1);
        }

        @Override
        public boolean isEmpty() {
            return count == 0;
        }

        @Override
        public boolean hasMore() {
            return false;
        }

        private static BsonSerializationException notACount() {
            return new BsonSerializationException("the reply is not a count");
        }
    }

    private static final class Listing extends PageWriter {
        private static final byte[] DOCUMENTS = ascii("{\"documents\":[");
        private static final byte[] VALUES = ascii("{\"values\":[");
        private static final byte[] RETURNED = ascii("],\"returned\":");
        private static final byte[] MORE = ascii(",\"hasMore\":true");
        private static final byte[] NO_MORE = ascii(",\"hasMore\":false");
        private static final byte[] NEXT_SKIP = ascii(",\"nextSkip\":");

        private final boolean documents;
        private final long skip;
        private final int limit;
        private final int maxBytes;
        private final boolean repeatable;
        private final JsonBuffer out = new JsonBuffer(512);
        private final ExtendedJsonWriter writer;

        /** Where the text ends after each number of rows, so that a row can give way to the closing fields. */
        private int[] ends = new int[16];

        private int written;
        /** The rows known to exist, written or not. */
        private int seen;
        /** Reading stopped at a row too large to hold, so that more may follow it. */
        private boolean overflowed;

        private boolean hasMore;

        Listing(boolean documents, long skip, int limit, int maxBytes, boolean repeatable) {
            this.documents = documents;
            this.skip = skip;
            this.limit = limit;
            this.maxBytes = maxBytes;
            this.repeatable = repeatable;
            this.writer = new ExtendedJsonWriter(out, maxBytes);
            out.put(documents ? DOCUMENTS : VALUES);
            ends[0] = out.size();
        }

        /** BSON is largest beside its JSON in an array of one-digit int64s: a type, an index and eight bytes for "0,". */
        @Override
        public long capacity() {
            int elements = maxBytes / 2;
            int indexDigits = (int) Math.log10(Math.max(1, elements)) + 1;
            return (long) elements * (10 + indexDigits) + (limit + 1L) * ROW_OVERHEAD;
        }

        @Override
        public boolean accept(byte[] bson, int offset) {
            if (seen++ > written || written == limit) {
                return false;
            }
            write(new BsonCursor(bson, offset, bson.length));
            if (out.size() > maxBytes) {
                // A first row that is too large is passed over, and only the next tells whether there is more.
                return written == 0;
            }
            if (++written == ends.length) {
                ends = Arrays.copyOf(ends, 4 * written);
            }
            ends[written] = out.size();
            return true;
        }

        private void write(BsonCursor row) {
            if (written > 0) {
                out.put(',');
            }
            if (documents) {
                writer.document(row);
            } else if (row.next()) {
                writer.value(row);
            } else {
                out.put(ascii("null"));
            }
        }

        @Override
        public void overflow() {
            seen++;
            overflowed = true;
        }

        @Override
        public Page finish() {
            int rows = written;
            if (rows == Math.min(seen, limit) && (close(rows, null) || rows == 0)) {
                return new Page(out.toBytes(), rows);
            }
            rows = Math.min(rows, Math.min(seen, limit) - 1);
            while (rows > 0 && !close(rows, cutNote()) && !(rows == 1 && close(rows, "Cut to fit."))) {
                rows--;
            }
            if (rows == 0 && !close(0, passedOverNote())) {
                close(0, "Too large.");
            }
            return new Page(out.toBytes(), rows);
        }

        @Override
        public boolean isEmpty() {
            return seen == 0;
        }

        @Override
        public boolean hasMore() {
            return hasMore;
        }

        /** Ends the reply after {@code rows} rows, and tells whether it fits. */
        private boolean close(int rows, @Nullable String note) {
            int consumed = note == null ? rows : Math.max(rows, 1);
            hasMore = seen > consumed || overflowed;
            out.truncate(ends[rows]);
            out.put(RETURNED);
            out.number(rows);
            out.put(hasMore ? MORE : NO_MORE);
            if (hasMore && repeatable) {
                out.put(NEXT_SKIP);
                out.number(skip + consumed);
            }
            if (note != null) {
                out.put(ascii(",\"truncated\":true,\"note\":\"" + note + '"'));
            }
            out.put('}');
            return out.size() <= maxBytes;
        }

        private String cutNote() {
            return "The page was cut to fit " + maxBytes + " bytes. "
                    + (repeatable ? "Continue from nextSkip, or ask for less." : "Ask for fewer fields or rows.");
        }

        private String passedOverNote() {
            return "The " + (documents ? "document" : "value") + " at skip " + skip + " does not fit in " + maxBytes
                    + " bytes and was passed over." + (documents ? " To read it, project fewer fields." : "");
        }
    }
}

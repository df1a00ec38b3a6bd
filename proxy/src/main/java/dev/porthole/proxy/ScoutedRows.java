package dev.porthole.proxy;

import dev.porthole.command.Rows;
import dev.porthole.ejson.BsonCursor;
import dev.porthole.gate.Bounds;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonNumber;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of a scout, whose ties come in an order that hidden data may have decided. It keeps their sort keys, and
 * lets the rows be an answer only if each is known to come strictly before the next.
 */
final class ScoutedRows implements Rows {
    private static final long CAPACITY_FOR_KEYS = 1 << 20;

    /** The types that equal only what looks the same, or are text or numbers. */
    private static final Set<BsonType> PLAIN = EnumSet.of(
            BsonType.NULL,
            BsonType.BOOLEAN,
            BsonType.DATE_TIME,
            BsonType.TIMESTAMP,
            BsonType.OBJECT_ID,
            BsonType.BINARY,
            BsonType.STRING,
            BsonType.INT32,
            BsonType.INT64,
            BsonType.DOUBLE,
            BsonType.DECIMAL128);

    private final Bounds.Reads bounds;
    private final @Nullable Rows page;
    private final List<List<BsonValue>> keys = new ArrayList<>();
    private boolean pageIsOpen;
    private boolean allPlain = true;
    private boolean mayTie;
    private boolean overflowed;

    /** @param page null where the rows hold no more than their keys */
    ScoutedRows(Bounds.Reads bounds, @Nullable Rows page) {
        this.bounds = bounds;
        this.page = page;
        this.pageIsOpen = page != null;
    }

    @Override
    public long capacity() {
        return page == null ? CAPACITY_FOR_KEYS : page.capacity();
    }

    @Override
    public boolean accept(byte[] bson, int offset) {
        BsonDocument row = new RawBsonDocument(bson, offset, BsonCursor.int32(bson, offset));
        List<BsonValue> values =
                bounds.scoutedKeys().stream().map(path -> valueAt(row, path)).toList();
        allPlain = values.stream().allMatch(value -> PLAIN.contains(value.getBsonType()));
        mayTie |= !keys.isEmpty()
                && IntStream.range(0, values.size())
                        .noneMatch(i -> differ(keys.getLast().get(i), values.get(i)));
        keys.add(values);
        pageIsOpen = pageIsOpen && page != null && page.accept(bson, offset);
        return allPlain;
    }

    @Override
    public void overflow() {
        overflowed = true;
    }

    boolean areTheAnswer() {
        return page != null && allPlain && !mayTie && !overflowed;
    }

    /** Empty where they would narrow nothing, since they are of all the rows, or where an array hides its key. */
    List<List<BsonValue>> keys() {
        return allPlain && (overflowed || keys.size() == bounds.limit()) ? keys : List.of();
    }

    private static BsonValue valueAt(BsonDocument row, String path) {
        BsonValue value = row;
        for (String name : path.split("\\.", -1)) {
            value = value instanceof BsonDocument parent
                    ? parent.get(name, BsonNull.VALUE)
                    : value.isArray() ? value : BsonNull.VALUE;
        }
        return value;
    }

    private boolean differ(BsonValue one, BsonValue other) {
        if (one instanceof BsonNumber number && other instanceof BsonNumber second) {
            return number.doubleValue() < second.doubleValue() || number.doubleValue() > second.doubleValue();
        }
        return !one.equals(other) && !(bounds.isCollated() && one.isString() && other.isString());
    }
}

package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.Rows;
import dev.porthole.ejson.BsonCursor;
import dev.porthole.guard.GuardedCommand;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Gathers the rows of one of Porthole's own commands. */
final class Documents implements Rows {
    /** Far more than any metadata. A sample of large documents ends early, and is still a sample. */
    private static final long CAPACITY = 20 << 20;

    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

    private final List<BsonDocument> rows = new ArrayList<>();

    private final boolean isPlan;

    private Documents(boolean isPlan) {
        this.isPlan = isPlan;
    }

    static Future<List<BsonDocument>> of(Cluster cluster, GuardedCommand command, EventLoop loop, long deadlineNanos) {
        Documents documents = new Documents(command.body().containsKey("explain"));
        Promise<List<BsonDocument>> all = loop.newPromise();
        Futures.then(
                Futures.cancelledWith(all, cluster.run(command, documents, loop, deadlineNanos)),
                all,
                done -> all.trySuccess(documents.rows));
        return all;
    }

    @Override
    public long capacity() {
        return CAPACITY;
    }

    @Override
    public boolean accept(byte[] bson, int offset) {
        RawBsonDocument row =
                new RawBsonDocument(Arrays.copyOfRange(bson, offset, offset + BsonCursor.int32(bson, offset)));
        // A plan is large, and little of it is read.
        return rows.add(isPlan ? row : row.decode(CODEC));
    }

    @Override
    public void overflow() {}
}

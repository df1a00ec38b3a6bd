package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.Rows;
import dev.porthole.ejson.BsonCursor;
import dev.porthole.plan.GuardedCommand;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.ArrayList;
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

    private Documents() {}

    static Future<List<BsonDocument>> of(Cluster cluster, GuardedCommand command, EventLoop loop, long deadlineNanos) {
        Documents documents = new Documents();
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
        return rows.add(new RawBsonDocument(bson, offset, BsonCursor.int32(bson, offset)).decode(CODEC));
    }

    @Override
    public void overflow() {}
}

package dev.porthole.cluster;

import dev.porthole.wire.Connection;
import dev.porthole.wire.Request;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.bson.BsonBinary;
import org.bson.BsonDocument;

/**
 * A pooled connection with a logical session of its own. A call keeps both until its cursor ends, so killing the
 * session stops that call and no other, and takes no privilege.
 */
final class Lease {
    final Connection connection;
    final int generation;

    /** Empty if the server has no sessions. */
    final BsonDocument session;

    /** The encoded {@code lsid} field, if any. */
    final byte[] sessionField;

    /** Guarded by the pool. */
    long idleSinceNanos;

    Lease(Connection connection, int generation) {
        this.connection = connection;
        this.generation = generation;
        boolean supported = connection.greeting().isNumber("logicalSessionTimeoutMinutes");
        session = supported ? new BsonDocument("id", new BsonBinary(newSessionId())) : new BsonDocument();
        sessionField = supported ? Request.fields(new BsonDocument("lsid", session)) : new byte[0];
    }

    /** A session belongs to its account, so its id must be unique but need not be secret. SecureRandom starts slowly. */
    private static UUID newSessionId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID((random.nextLong() & ~0xf000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
    }
}

package dev.porthole.promise;

import dev.porthole.command.Deployment;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.ejson.JsonBuffer;
import dev.porthole.gate.ReadRules;
import dev.porthole.guard.CheckedQuery;
import dev.porthole.guard.Circumstances;
import dev.porthole.guard.Guard;
import dev.porthole.guard.GuardedCommand;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;

/** The guard and the gate under one generated policy, with no database. */
record OfflineGuard(WholePolicy policy, Role role) {
    private static final Map<String, ?> CLAIMS = Notation.tree(RowScope.CLAIMS);
    private static final Guard GUARD = new Guard(new PageLimits(50, 200, 262_144));
    private static final int MAX_TIME_MS = 1000;

    static final List<OfflineGuard> ALL = IntStream.range(0, 8)
            .mapToObj(seed -> WholePolicy.generate(new Dice(seed)))
            .map(policy -> new OfflineGuard(policy, Caller.roleOf(policy.text(List.of("shop")), CLAIMS)))
            .toList();

    Query query(int seed) {
        return Queries.generate(policy.views(), 8.0, seed);
    }

    static String arguments(Query query) {
        return "{database: 'shop', " + query.sent() + "}";
    }

    /** Throws if the call ends in anything but a refusal or a command that the gate lets through. */
    void submit(Tool tool, Map<String, ?> arguments) {
        Proxy.writeShape(arguments, new JsonBuffer(64));
        try {
            CheckedQuery query = GUARD.check(tool, arguments, role, CLAIMS);
            query.touched();
            for (boolean sharded : List.of(false, true)) {
                Deployment deployment = new Deployment(sharded, !sharded, 25);
                passGate(query.rewrite(new Circumstances(deployment, Map.of(), MAX_TIME_MS, sharded)));
            }
        } catch (Refusal refusal) {
            if (refusal.reason().isEmpty()) {
                throw new AssertionError("a refusal without a reason");
            }
        }
    }

    private static void passGate(GuardedCommand command) {
        BsonDocument body = command.body()
                .clone()
                .append("$db", new BsonString(command.database()))
                .append("maxTimeMS", new BsonInt32(MAX_TIME_MS));
        BasicOutputBuffer bytes = new BasicOutputBuffer();
        new BsonDocumentCodec()
                .encode(
                        new BsonBinaryWriter(bytes),
                        body,
                        EncoderContext.builder().build());
        ReadRules.verify(bytes.toByteArray(), 0, command.bounds());
    }
}

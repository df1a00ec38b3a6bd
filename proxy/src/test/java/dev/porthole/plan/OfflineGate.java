package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.gate.GateRefusal;
import dev.porthole.gate.ReadRules;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/** The gate's verdict on a command, with no connection. */
public final class OfflineGate {
    private OfflineGate() {}

    public static void verify(GuardedCommand command) {
        BsonDocument body = command.body()
                .clone()
                .append("$db", new BsonString(command.database()))
                .append("maxTimeMS", new BsonInt32(1));
        try {
            ReadRules.verify(Bson.raw(body).getBackingArray(), 0, command.bounds());
        } catch (GateRefusal refusal) {
            throw new GateRefusal(
                    refusal.getMessage() + " in " + command.body().toJson().replace("\"", ""));
        }
    }
}

package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;
import static org.bson.BsonType.ARRAY;
import static org.bson.BsonType.BINARY;
import static org.bson.BsonType.BOOLEAN;
import static org.bson.BsonType.DOCUMENT;
import static org.bson.BsonType.INT32;
import static org.bson.BsonType.INT64;
import static org.bson.BsonType.STRING;

import dev.porthole.ejson.BsonCursor;
import java.util.Map;
import org.bson.BsonType;

/** The commands that the pool sends for itself. None of them can open a read. Anything absent is refused. */
public final class HousekeepingRules {
    private record Row(BsonType operand, Map<String, BsonType> keys) {}

    private static final Row HELLO = new Row(
            INT32,
            Map.of(
                    "helloOk", BOOLEAN,
                    "client", DOCUMENT,
                    "compression", ARRAY,
                    "saslSupportedMechs", STRING,
                    "loadBalanced", BOOLEAN,
                    "backpressure", STRING));

    private static final Map<String, Row> ROWS = Map.of(
            "hello", HELLO,
            "isMaster", HELLO,
            "saslStart", new Row(INT32, Map.of("mechanism", STRING, "payload", BINARY, "options", DOCUMENT)),
            "saslContinue", new Row(INT32, Map.of("conversationId", INT32, "payload", BINARY)),
            "authenticate", new Row(INT32, Map.of("mechanism", STRING, "user", STRING)),
            "connectionStatus", new Row(INT32, Map.of()),
            "getMore", new Row(INT64, Map.of("collection", STRING, "lsid", DOCUMENT)),
            "killCursors", new Row(STRING, Map.of("cursors", ARRAY, "lsid", DOCUMENT)),
            "killSessions", new Row(ARRAY, Map.of()));

    private HousekeepingRules() {}

    public static void verify(byte[] frame, int bodyOffset) {
        Encoded.requireInert(new BsonCursor(frame, bodyOffset, frame.length), false, 0);
        BsonCursor body = new BsonCursor(frame, bodyOffset, frame.length);
        Row row = body.next() ? ROWS.get(body.name()) : null;
        if (row == null) {
            throw new GateRefusal("a command that is not housekeeping");
        }
        require(body.type() == row.operand(), "a housekeeping command with a wrong operand");
        // An empty list means every session of the account, those of other programs included.
        require(body.type() != ARRAY || body.open().next(), "killSessions without a session");
        boolean namesDatabase = false;
        while (body.next()) {
            boolean isDatabase = body.name().equals("$db");
            namesDatabase |= isDatabase;
            BsonType expected = isDatabase ? STRING : row.keys().get(body.name());
            require(body.type() == expected, "an unknown key in a housekeeping command");
        }
        require(namesDatabase, "a command without $db");
    }
}

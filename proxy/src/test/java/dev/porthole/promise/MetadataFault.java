package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.bson.BsonDocument;

/** Makes the server fail some of the commands by which Porthole learns of a collection, until it is closed. */
final class MetadataFault implements AutoCloseable {
    static final List<String> COMMANDS = List.of("listIndexes", "listCollections", "explain");

    private final Server server;

    /** @param mode a fail point's, such as {@code 'alwaysOn'} or {@code {times: 1}} */
    MetadataFault(Server server, String mode, int code, List<String> commands) {
        this.server = server;
        String names = commands.stream().map(name -> "'" + name + "'").collect(joining(", "));
        configure(mode + ", data: {errorCode: " + code + ", failCommands: [" + names + "]}");
    }

    static MetadataFault generate(Server server, Dice dice) {
        return new MetadataFault(
                server,
                dice.of("'alwaysOn'", "'alwaysOn'", "{times: 1}", "{times: 2}", "{times: 4}", "{skip: 1}"),
                dice.of(1, 8, 24, 96, 146),
                dice.some(COMMANDS, 60));
    }

    @Override
    public void close() {
        configure("'off'");
    }

    private void configure(String mode) {
        server.client()
                .getDatabase("admin")
                .runCommand(BsonDocument.parse("{configureFailPoint: 'failCommand', mode: " + mode + "}"));
    }
}

package dev.porthole.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.MongoCredential;
import dev.porthole.command.Blame;
import dev.porthole.wire.WireFailure.Step;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/** Logs a greeted connection in, with SCRAM or with the certificate that it presented. */
final class Authentication {
    private final MongoCredential credential;
    private final Scram sha1;
    private final Scram sha256;

    Authentication(MongoCredential credential) {
        this.credential = credential;
        String user = Objects.requireNonNullElse(credential.getUserName(), "");
        String password = new String(Objects.requireNonNullElse(credential.getPassword(), new char[0]));
        sha1 = new Scram(Scram.Hash.SHA_1, user, password);
        sha256 = new Scram(Scram.Hash.SHA_256, user, password);
        if (!password.isEmpty()) {
            Blocking.run(sha256::preload);
        }
    }

    void askForMechanisms(BsonDocument hello) {
        if (credential.getMechanism() == null) {
            hello.append("saslSupportedMechs", new BsonString(credential.getSource() + "." + credential.getUserName()));
        }
    }

    CompletableFuture<Boolean> perform(Connection connection) {
        AuthenticationMechanism mechanism = credential.getAuthenticationMechanism();
        if (mechanism == AuthenticationMechanism.MONGODB_X509) {
            return withCertificate(connection);
        }
        boolean strong = mechanism == null
                ? connection
                        .greeting()
                        .getArray("saslSupportedMechs", new BsonArray())
                        .contains(new BsonString(sha256.mechanism()))
                : mechanism == AuthenticationMechanism.SCRAM_SHA_256;
        return withPassword(connection, strong ? sha256 : sha1);
    }

    private CompletableFuture<Boolean> withCertificate(Connection connection) {
        BsonDocument command =
                new BsonDocument("authenticate", new BsonInt32(1)).append("mechanism", new BsonString("MONGODB-X509"));
        if (credential.getUserName() != null) {
            command.append("user", new BsonString(credential.getUserName()));
        }
        return step(connection, command).thenApply(accepted -> true);
    }

    private CompletableFuture<Boolean> withPassword(Connection connection, Scram scram) {
        String nonce = Scram.newNonce();
        BsonDocument start = new BsonDocument("saslStart", new BsonInt32(1))
                .append("mechanism", new BsonString(scram.mechanism()))
                .append("payload", new BsonBinary(scram.firstMessage(nonce).getBytes(UTF_8)))
                .append("options", new BsonDocument("skipEmptyExchange", BsonBoolean.TRUE));
        return step(connection, start)
                .thenCompose(challenge -> Blocking.call(() -> scram.answer(nonce, payload(challenge)))
                        .thenComposeAsync(proof -> prove(connection, challenge, proof), connection.loop()));
    }

    private CompletableFuture<Boolean> prove(Connection connection, BsonDocument challenge, Scram.Proof proof) {
        return step(connection, continuation(challenge, proof.message()))
                .thenCompose(outcome -> {
                    proof.verify(payload(outcome));
                    return isDone(outcome)
                            ? CompletableFuture.completedFuture(outcome)
                            : step(connection, continuation(outcome, ""));
                })
                .thenApply(outcome -> {
                    if (!isDone(outcome)) {
                        throw new WireFailure(Step.LOGIN, "the server did not end the conversation");
                    }
                    return true;
                });
    }

    private CompletableFuture<BsonDocument> step(Connection connection, BsonDocument command) {
        return connection.ask(new Request(credential.getSource(), command)).thenApply(reply -> {
            if (!ErrorReply.isOk(reply)) {
                ErrorReply error = new ErrorReply(reply);
                // A server that is going down or is overloaded has not judged the credentials.
                boolean passing = error.isRetryable() || error.isOverload() || error.blame() == Blame.THROTTLED;
                throw new WireFailure(passing ? Step.HELLO : Step.LOGIN, error);
            }
            return reply;
        });
    }

    private static BsonDocument continuation(BsonDocument previous, String message) {
        return new BsonDocument("saslContinue", new BsonInt32(1))
                .append(
                        "conversationId",
                        new BsonInt32(previous.getNumber("conversationId").intValue()))
                .append("payload", new BsonBinary(message.getBytes(UTF_8)));
    }

    private static String payload(BsonDocument reply) {
        return new String(reply.getBinary("payload").getData(), UTF_8);
    }

    private static boolean isDone(BsonDocument reply) {
        return reply.getBoolean("done", BsonBoolean.FALSE).getValue();
    }
}

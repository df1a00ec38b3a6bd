package dev.porthole.cli.authoring;

import dev.porthole.command.CallFailure;
import dev.porthole.command.Namespace;
import dev.porthole.command.ServerError;
import dev.porthole.proxy.Inspector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/**
 * The questions that drafting and reviewing ask. An answer is empty where the account may not ask or the time ran out,
 * so that one collection never stops the rest. An unreachable server throws {@link CallFailure}.
 */
public final class Database {
    private final Inspector inspector;
    private final int sampleSize;

    public Database(Inspector inspector, int sampleSize) {
        this.inspector = inspector;
        this.sampleSize = sampleSize;
    }

    /** The names in order, each with whether it is a view. */
    Optional<Map<String, Boolean>> collections(String database) {
        return ask(() -> {
            Map<String, Boolean> views = new TreeMap<>();
            for (BsonDocument collection : inspector.collections(database)) {
                views.put(
                        collection.getString("name").getValue(), new BsonString("view").equals(collection.get("type")));
            }
            return views;
        });
    }

    Optional<SampledField> sample(Namespace namespace) {
        return ask(() -> inspector.sample(namespace, sampleSize)).map(SampledField::of);
    }

    Optional<Indexes> indexes(Namespace namespace) {
        return ask(() -> inspector.indexes(namespace))
                .map(listed -> new Indexes(
                        Stream.concat(listed.stream(), timeOrder(namespace)).toList()));
    }

    /** A time series is stored by time, which serves a filter as an index would, though none is listed. */
    private Stream<BsonDocument> timeOrder(Namespace namespace) {
        return ask(() -> inspector.collection(namespace)).orElse(List.of()).stream()
                .map(entry -> entry.getDocument("options", new BsonDocument()))
                .filter(options -> options.isDocument("timeseries"))
                .map(options ->
                        options.getDocument("timeseries").getString("timeField").getValue())
                .map(field -> new BsonDocument("key", new BsonDocument(field, new BsonInt32(1))));
    }

    Optional<Boolean> exists(Namespace namespace, BsonDocument filter) {
        return ask(() -> inspector.exists(namespace, filter));
    }

    /** Ask this first: it is quick, so that any failure means that the server cannot be used. */
    BsonDocument privileges() {
        return inspector.privileges();
    }

    private static <T> Optional<T> ask(Supplier<T> question) {
        try {
            return Optional.of(question.get());
        } catch (ServerError refused) {
            return Optional.empty();
        } catch (CallFailure failure) {
            if (failure.kind() == CallFailure.Kind.TIMEOUT) {
                return Optional.empty();
            }
            throw failure;
        }
    }
}

package dev.porthole.promise;

import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.ejson.JsonBuffer;
import dev.porthole.gate.ReadRules;
import dev.porthole.guard.CheckedQuery;
import dev.porthole.guard.Circumstances;
import dev.porthole.guard.CollectionFacts;
import dev.porthole.guard.Guard;
import dev.porthole.guard.GuardedCommand;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;

/** The guard and the gate under one generated policy, with no database. */
record OfflineGuard(WholePolicy policy, Role role, Map<Namespace, CollectionFacts> facts) {
    private static final Map<String, ?> CLAIMS = Notation.tree(RowScope.CLAIMS);
    private static final Guard GUARD = new Guard(new PageLimits(50, 200, 262_144));
    private static final int MAX_TIME_MS = 1000;

    static final List<OfflineGuard> ALL =
            IntStream.range(0, 8).mapToObj(seed -> generate(new Dice(seed))).toList();

    private static OfflineGuard generate(Dice dice) {
        WholePolicy policy = WholePolicy.generate(dice, 8.0);
        Map<Namespace, CollectionFacts> facts = new HashMap<>();
        policy.views().forEach(view -> facts.put(new Namespace("shop", view.name()), factsOf(view, dice)));
        return new OfflineGuard(policy, Caller.roleOf(policy.text(List.of("shop")), CLAIMS), facts);
    }

    /** What an account that may list indexes would learn. */
    private static CollectionFacts factsOf(View view, Dice dice) {
        BsonDocument collation = BsonDocument.parse(view.collated() ? View.COLLATION : "{}");
        if (!view.storage().hasUniqueId()) {
            return CollectionFacts.ofViewOrSeries(
                    collation,
                    view.storage() == Storage.TIME_SERIES,
                    view.isReadable("_id") ? CollectionFacts.Ids.DISTINCT_IN_A_SHARD : CollectionFacts.Ids.MAY_REPEAT);
        }
        List<BsonDocument> listed = new ArrayList<>(List.of(new Index("_id_", "{_id: 1}", "").specification()));
        Index.generate(dice, view.storage()).forEach(index -> listed.add(index.specification()));
        listed.forEach(index -> index.put("collation", collation));
        Set<String> flat = dice.some(listed, 70).stream()
                .map(index -> CollectionFacts.patternOf(index.getDocument("key")))
                .collect(Collectors.toSet());
        return CollectionFacts.of(listed, collation, flat);
    }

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
            Circumstances primary = new Circumstances(new Deployment(false, true, 25), facts, MAX_TIME_MS, false);
            passGate(query.rewrite(primary));
            passGate(query.rewrite(new Circumstances(new Deployment(true, false, 25), facts, MAX_TIME_MS, true)));
            // These refuse more, and so come last.
            passGate(query.rewrite(new Circumstances(new Deployment(false, true, 13), facts, MAX_TIME_MS, false)));
            passGate(query.rewrite(new Circumstances(primary.deployment(), Map.of(), MAX_TIME_MS, false)));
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
        if (command.question() != null) {
            passGate(command.question());
        }
    }
}

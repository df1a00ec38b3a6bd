package dev.porthole.promise;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.ejson.JsonBuffer;
import dev.porthole.gate.Bounds;
import dev.porthole.guard.Guard;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.plan.OfflineGate;
import dev.porthole.plan.Planner;
import dev.porthole.plan.ServerFacts;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import dev.porthole.query.CheckedQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bson.BsonDocument;

/** The guard and the gate under one generated policy, with no database. */
record OfflineGuard(WholePolicy policy, Role role, Map<Namespace, CollectionFacts> facts) {
    private static final Map<String, ?> CLAIMS = Notation.tree(RowScope.CLAIMS);
    private static final Guard GUARD = new Guard(new PageLimits(50, 200, 262_144));
    private static final int MAX_TIME_MS = 1000;

    static final List<OfflineGuard> ALL = IntStream.range(0, Integer.getInteger("porthole.policies", 8))
            .mapToObj(seed -> generate(new Dice(seed)))
            .toList();

    private static OfflineGuard generate(Dice dice) {
        WholePolicy policy = WholePolicy.generate(dice, 8.0);
        Map<Namespace, CollectionFacts> facts = new HashMap<>();
        policy.views().forEach(view -> facts.put(new Namespace("shop", view.name()), factsOf(view, dice)));
        return new OfflineGuard(policy, Caller.roleOf(policy.text(List.of("shop")), CLAIMS), facts);
    }

    /** What an account that may list indexes would learn. */
    private static CollectionFacts factsOf(View view, Dice dice) {
        BsonDocument collation = BsonDocument.parse(view.collated() ? View.COLLATION : "{}");
        List<BsonDocument> listed = new ArrayList<>(List.of(new Index("_id_", "{_id: 1}", "").specification()));
        Index.generate(dice, view.storage()).forEach(index -> listed.add(index.specification()));
        listed.forEach(index -> index.put("collation", collation));
        if (view.storage().hasUniqueId()) {
            return CollectionFacts.listed(listed, collation);
        }
        return CollectionFacts.planned(
                view.storage() == Storage.VIEW ? CollectionFacts.Kind.VIEW : CollectionFacts.Kind.SERIES,
                view.isReadable("_id") ? CollectionFacts.Ids.STORED : CollectionFacts.Ids.ANY,
                listed,
                collation,
                false);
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
            ServerFacts primary = new ServerFacts(new Deployment(false, true, 25), facts, MAX_TIME_MS);
            passGate(query, primary);
            passGate(query, new ServerFacts(new Deployment(true, false, 25), facts, MAX_TIME_MS).fixingErrors());
            // These refuse more, and so come last.
            passGate(query, new ServerFacts(new Deployment(false, true, 13), facts, MAX_TIME_MS));
            passGate(query, new ServerFacts(primary.deployment(), Map.of(), MAX_TIME_MS));
        } catch (Refusal refusal) {
            if (refusal.reason().isEmpty()) {
                throw new AssertionError("a refusal without a reason");
            }
        }
    }

    /** Follows each question with an answer that leads to the most planning. */
    private static void passGate(CheckedQuery query, ServerFacts facts) {
        OfflineGate.verify(Planner.reference(query, facts));
        GuardedCommand command = Planner.optimised(query, facts);
        OfflineGate.verify(command);
        if (command.purpose() == GuardedCommand.Purpose.PICK) {
            passGate(query, facts.picked(new BsonDocument()));
        } else if (command.purpose() != GuardedCommand.Purpose.ANSWER) {
            int keys = ((Bounds.Reads) command.bounds()).scoutedKeys().size();
            passGate(
                    query,
                    facts.scouted(List.of(Collections.nCopies(keys, Bson.ZERO), Collections.nCopies(keys, Bson.ONE))));
        }
    }
}

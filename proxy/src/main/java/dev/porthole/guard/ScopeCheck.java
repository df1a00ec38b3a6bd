package dev.porthole.guard;

import dev.porthole.command.Location;
import java.util.Map;
import org.bson.BsonDocument;

/** Holds a policy's scope to the grammar of a filter. It may name any field. */
public final class ScopeCheck {
    private ScopeCheck() {}

    /** Throws a Refusal if the scope is not a filter that Porthole would send. */
    public static void check(BsonDocument scope, Location at) {
        hazardOf(scope, at);
    }

    static boolean mayThrow(BsonDocument scope) {
        return hazardOf(scope, Location.of("scope")) == Step.Hazard.THROWS;
    }

    private static Step.Hazard hazardOf(BsonDocument scope, Location at) {
        Context nothingExposed = new Context(Map.of(), rules -> new Source(rules).bind(Map.of(), true), "");
        Work work = new Work(nothingExposed, new Stream(), Variables.NONE);
        new FilterCheck(work).filter(Limits.check(scope, at).clone(), "", at);
        return work.hazard();
    }
}

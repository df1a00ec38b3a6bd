package dev.porthole.query.check;

import dev.porthole.command.Location;
import dev.porthole.query.QueryLimits;
import java.util.Map;
import org.bson.BsonDocument;

/** Holds a policy's scope to the grammar of a filter. It may name any field. */
public final class ScopeCheck {
    private ScopeCheck() {}

    /** Throws a Refusal if the scope is not a filter that Porthole would send. */
    public static void check(BsonDocument scope, Leniency leniency, Location at) {
        CallCheck nothingExposed = new CallCheck(Map.of(), StoredShape::new, Map.of(), leniency, "");
        new FilterCheck(new ClauseCheck(nothingExposed, new RowLineage(), Variables.NONE))
                .filter(QueryLimits.check(scope, at).clone(), "", at);
    }
}

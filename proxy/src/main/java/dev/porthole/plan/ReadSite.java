package dev.porthole.plan;

import dev.porthole.gate.Exposure;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import java.util.List;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Where one read stands in its command.
 *
 * @param atEnd what is needed of the order of its result
 * @param joinedBy the field that MongoDB will match before its stages, if any
 * @param outside the later filters of enclosing pipelines, from which MongoDB may move them into this one
 */
record ReadSite(
        Planner planner,
        CollectionRead read,
        Stage.Order atEnd,
        @Nullable String joinedBy,
        List<BsonDocument> outside) {
    Exposure exposure() {
        return planner.exposureOf(read);
    }

    /** Only the first read can take a hint, and only that is cut by the page. */
    boolean isFirst() {
        return read.equals(planner.query.reads().getFirst());
    }

    /** Whether it keeps to one member, whose order of insertion is the same for every page. */
    boolean mayHint() {
        return isFirst() && planner.server.deployment().oneMember();
    }
}

package dev.porthole.plan;

import dev.porthole.catalog.SparseRanges;
import dev.porthole.command.Tool;
import dev.porthole.gate.Bounds;
import dev.porthole.gate.Exposure;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;

/** Turns a checked query into a command: the reference plan of each read, improved by a list of rules. */
public final class Planner {
    /** In the order in which they apply. */
    static final List<UnaryOperator<ReadPlan>> RULES = List.of(
            FiltersAhead::apply,
            IndexRequirement::check,
            ValuesFromIndex::apply,
            SortByScan::apply,
            PageScout::apply,
            SortAhead::apply,
            UnseenOrder::apply,
            IndexOrder::apply,
            LateBarrier::apply,
            NarrowProjection::apply);

    final CheckedQuery query;
    final ServerFacts server;
    final Bounds.Reads bounds;
    final OrderNeeds needs;
    private final List<UnaryOperator<ReadPlan>> rules;

    Planner(CheckedQuery query, ServerFacts server, List<UnaryOperator<ReadPlan>> rules) {
        Collations.requireShared(query.reads(), server);
        this.query = query;
        this.server = server;
        this.rules = rules;
        // One row more than the page tells whether there is another page.
        long limit = query.tool() == Tool.COUNT ? 1 : query.limit() + 1L;
        this.bounds = Bounds.Reads.of(
                query.reads().stream().map(read -> read.caller).toList(),
                server::of,
                server.deployment(),
                limit,
                server.maxTimeMs());
        this.needs = new OrderNeeds(server.fixErrors(), bounds.isCollated());
    }

    /** The next command to send. It only narrows, but for joins that cannot be made safe and scans that are forbidden. */
    public static GuardedCommand optimised(CheckedQuery query, ServerFacts server) {
        return new Planner(query, server, RULES).command();
    }

    /** The command that needs no question, and leans on no optimisation. */
    public static GuardedCommand reference(CheckedQuery query, ServerFacts server) {
        return new Planner(query, server, List.of()).command();
    }

    GuardedCommand command() {
        return CommandWriter.write(
                plan(new ReadSite(this, query.reads().getFirst(), Stage.Order.FIXED, null, List.of()), List.of()));
    }

    /** @param first stages to come before the caller's */
    ReadPlan plan(ReadSite site, List<Stage> first) {
        ReadPlan plan = ReadPlan.reference(site, first);
        for (UnaryOperator<ReadPlan> rule : rules) {
            plan = rule.apply(plan);
        }
        return plan;
    }

    Exposure exposureOf(CollectionRead read) {
        return Objects.requireNonNull(
                bounds.collections().get(read.view().namespace().collection()));
    }

    /** MongoDB can move a filter into any read before it, so one sparse index among them is enough. */
    BsonDocument safeFromSparseIndexes(BsonDocument filter) {
        return bounds.collections().values().stream()
                        .anyMatch(read -> read.facts().maybeSparse())
                ? SparseRanges.keptFromIndexes(filter)
                : filter;
    }
}

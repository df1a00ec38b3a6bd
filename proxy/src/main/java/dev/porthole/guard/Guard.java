package dev.porthole.guard;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Namespace;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Tool;
import dev.porthole.policy.Role;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.Stage;
import dev.porthole.query.check.CallCheck;
import dev.porthole.query.check.Distinct;
import dev.porthole.query.check.FindProjection;
import dev.porthole.query.check.GroupStages;
import dev.porthole.query.check.PipelineCheck;
import dev.porthole.query.check.RowStages;
import dev.porthole.query.check.ScopeCheck;
import dev.porthole.query.check.StageGrammar;
import dev.porthole.query.check.StoredShape;
import dev.porthole.query.growth.PipelineGrowth;
import dev.porthole.query.lenient.Arguments;
import dev.porthole.query.lenient.ModelLeniency;
import dev.porthole.view.CollectionView;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.bson.BsonDocument;

/** Checks tool calls against a caller's view of the policy. */
public final class Guard {
    private final PageLimits pages;

    /** A reloaded policy has new roles, and what was worked out for the old ones goes with them. */
    private final Map<Role, Map<Namespace, StoredShape>> shapes = Collections.synchronizedMap(new WeakHashMap<>());

    public Guard(PageLimits pages) {
        this.pages = pages;
    }

    /** Throws a Refusal if the scope is not a filter that Porthole would send. */
    public static void checkScope(BsonDocument scope, Location at) {
        ScopeCheck.check(scope, ModelLeniency.FOR_SCOPES, at);
    }

    /** Throws a Refusal if the call is malformed, or asks for more than the role may see. */
    public CheckedQuery check(Tool tool, Map<String, ?> values, Role role, Map<String, ?> claims) {
        Arguments arguments = new Arguments(tool, values);
        Map<Namespace, StoredShape> known = shapes.computeIfAbsent(role, _ -> new ConcurrentHashMap<>());
        String database = arguments.name("database", name -> false);
        String collection =
                arguments.name("collection", name -> role.collections().containsKey(new Namespace(database, name)));
        CallCheck context = new CallCheck(
                role.collections(),
                rules -> known.computeIfAbsent(rules.namespace(), _ -> new StoredShape(rules)),
                claims,
                ModelLeniency.FOR_CALLS,
                database);
        PipelineCheck place = PipelineCheck.start(context, collection, Location.of("collection"));
        if (tool == Tool.AGGREGATE) {
            StageGrammar.check(place, arguments.pipeline(), Location.of("pipeline"));
        } else {
            RowStages.match(place, arguments.filter(), Location.of("filter"));
        }
        List<Stage> slices = List.of();
        switch (tool) {
            case FIND -> slices = find(place, arguments);
            case COUNT -> GroupStages.count(place, Bson.text("n"), Location.of("filter"));
            case DISTINCT -> {
                CollectionView source = context.reads().getFirst().view();
                String field = arguments.name("field", name -> FieldPaths.covered(source.readable, name));
                Distinct.check(place, field, Location.of("field"));
            }
            case AGGREGATE -> {}
        }
        place.finish();
        PipelineGrowth.bound(place.stages(), Location.of(tool == Tool.AGGREGATE ? "pipeline" : "arguments"));
        // Slices only shorten, though their loops would count as growth.
        place.stages().addAll(slices);
        long limit = tool == Tool.COUNT ? 1 : arguments.count("limit", 1, pages.defaultRows());
        return new CheckedQuery(
                tool,
                context.reads(),
                arguments.count("skip", 0, 0),
                (int) Math.min(limit, pages.maxRows()),
                !context.isRandom(),
                context.adviceIfEmpty());
    }

    private static List<Stage> find(PipelineCheck place, Arguments arguments) {
        BsonDocument sort = arguments.sort();
        if (!sort.isEmpty()) {
            RowStages.sort(place, sort, Location.of("sort"));
        }
        return FindProjection.check(place, arguments.projection(), Location.of("projection"));
    }
}

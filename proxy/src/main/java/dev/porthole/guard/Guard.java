package dev.porthole.guard;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Namespace;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Tool;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Role;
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
    private final Map<Role, Map<Namespace, Source>> sources = Collections.synchronizedMap(new WeakHashMap<>());

    public Guard(PageLimits pages) {
        this.pages = pages;
    }

    /** Throws a Refusal if the call is malformed, or asks for more than the role may see. */
    public CheckedQuery check(Tool tool, Map<String, ?> values, Role role, Map<String, ?> claims) {
        Arguments arguments = new Arguments(tool, values);
        Map<Namespace, Source> known = sources.computeIfAbsent(role, _ -> new ConcurrentHashMap<>());
        String database = arguments.name("database", name -> false);
        String collection =
                arguments.name("collection", name -> role.collections().containsKey(new Namespace(database, name)));
        Context context =
                new Context(role.collections(), rules -> source(known, rules).bind(claims, false), database);
        Place place = Place.start(context, collection, Location.of("collection"));
        if (tool == Tool.AGGREGATE) {
            StageGrammar.check(place, arguments.pipeline(), Location.of("pipeline"));
        } else {
            RowStages.match(place, arguments.filter(), Location.of("filter"));
        }
        List<Step> slices = List.of();
        switch (tool) {
            case FIND -> slices = find(place, arguments);
            case COUNT -> GroupStages.count(place, Bson.text("n"), Location.of("filter"));
            case DISTINCT -> {
                Source source = context.reads().getFirst().source();
                String field = arguments.name("field", name -> FieldPaths.covered(source.readable, name));
                Distinct.check(place, field, Location.of("field"));
            }
            case AGGREGATE -> {}
        }
        place.finish();
        PipelineGrowth.bound(place.steps(), Location.of(tool == Tool.AGGREGATE ? "pipeline" : "arguments"));
        // Slices only shorten, though their loops would count as growth.
        place.steps().addAll(slices);
        long limit = tool == Tool.COUNT ? 1 : arguments.count("limit", 1, pages.defaultRows());
        return new CheckedQuery(tool, context, arguments.count("skip", 0, 0), (int) Math.min(limit, pages.maxRows()));
    }

    private static Source source(Map<Namespace, Source> known, CollectionRules rules) {
        return known.computeIfAbsent(rules.namespace(), _ -> new Source(rules));
    }

    private static List<Step> find(Place place, Arguments arguments) {
        BsonDocument sort = arguments.sort();
        if (!sort.isEmpty()) {
            RowStages.sort(place, sort, Location.of("sort"));
        }
        return FindProjection.check(place, arguments.projection(), Location.of("projection"));
    }
}

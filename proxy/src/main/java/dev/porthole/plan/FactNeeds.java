package dev.porthole.plan;

import dev.porthole.catalog.ScanFaults;
import dev.porthole.catalog.SparseRanges;
import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.Tool;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** What a query's plan must know of a collection, and how lately. */
public final class FactNeeds {
    private FactNeeds() {}

    /** The paths whose indexes can matter to it. */
    public static Set<String> paths(CheckedQuery query, Namespace namespace) {
        Set<String> paths = new HashSet<>(Set.of(Bson.ID));
        for (CollectionRead read : query.reads()) {
            if (read.view().namespace().equals(namespace)) {
                paths.addAll(read.named());
                paths.addAll(read.view().rules.filterable());
                read.view().rules.scope().conditions().forEach(condition -> paths.add(condition.path()));
            }
        }
        return paths;
    }

    /** Whether its answer would be wrong under a sparse or wildcard index that is not known of. */
    public static boolean leansOnAbsentIndexes(CheckedQuery query, Deployment deployment) {
        ScanFaults worst = ScanFaults.ofUnseenIndexes(deployment);
        Predicate<BsonDocument> isAffected = filter ->
                worst.affect(filter) || !SparseRanges.keptFromIndexes(filter).equals(filter);
        return query.reads().stream()
                .anyMatch(read -> isAffected.test(read.caller.scope())
                        || read.stages.stream().flatMap(FactNeeds::searches).anyMatch(isAffected));
    }

    private static Stream<BsonDocument> searches(Stage stage) {
        return switch (stage) {
            case Stage.Match match -> match.conditions().stream().map(Stage.Condition::filter);
            case Stage.Join join ->
                Stream.ofNullable(join.options().get("foreignField")).map(FactNeeds::searchBy);
            case Stage.Graph graph ->
                Stream.of(
                        searchBy(graph.options().getString("connectToField")),
                        graph.options().getDocument("restrictSearchWithMatch", new BsonDocument()));
            case Stage.Facet facet ->
                facet.branches().values().stream().flatMap(List::stream).flatMap(FactNeeds::searches);
            default -> Stream.empty();
        };
    }

    private static BsonDocument searchBy(BsonValue path) {
        return Bson.doc(path.asString().getValue(), Bson.ONE);
    }

    /** Whether it only finds rows by their {@code _id}, in the same way whatever the indexes. */
    public static boolean isReadByKey(CheckedQuery query) {
        List<Stage> stages = query.reads().getFirst().stages;
        return query.tool() == Tool.FIND
                && Stage.conditions(stages).allMatch(Stage.Condition::movable)
                && Stage.conditions(stages)
                        .anyMatch(condition -> condition.filter().get(Bson.ID) instanceof BsonDocument test
                                && (test.containsKey("$eq") || test.containsKey("$in")));
    }
}

package dev.porthole.gate;

import static dev.porthole.command.Bson.doc;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.Index;
import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FilterSyntax;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * An index holds null for a missing field, so a read from an index alone cannot tell the two apart, and it gives fields in
 * the index's order. Hidden data has a part in whether MongoDB reads so.
 * Where that could show, a condition that no index can serve makes it fetch the documents.
 */
public final class MissingFields {
    /** It holds for every document. */
    public static final BsonDocument FETCH = doc("__portholeAbsent", doc("$exists", BsonBoolean.FALSE));

    private static final Set<String> PASS_ALL_FIELDS = Set.of(
            "$match",
            "$sort",
            "$limit",
            "$skip",
            "$addFields",
            "$unset",
            "$unwind",
            "$redact",
            "$lookup",
            "$unionWith");
    private static final Set<String> TAKE_MISSING_FOR_NULL =
            Set.of("$sum", "$avg", "$min", "$max", "$first", "$last", "$count");

    private MissingFields() {}

    /**
     * Whether an index may hold all that the read needs, with several keys or one that some row could lack.
     *
     * @param filter the caller's conditions on the stored document
     * @param paths those that the read passes on
     * @param stages the names of its stages, from which MongoDB may work out that fewer are needed
     */
    public static boolean mayShow(Exposure read, BsonDocument filter, Collection<String> paths, Stream<String> stages) {
        CollectionFacts facts = read.facts();
        if (paths.isEmpty() || facts.maybeSeries() || read.scansAll()) {
            return false;
        }
        Predicate<String> mayLack = key -> !key.equals(Bson.ID)
                && !FilterSyntax.anyCondition(filter, key, FilterSyntax::needsAValue)
                && !FilterSyntax.pins(read.caller().scope(), key);
        if (!facts.knowsAllIndexes() || facts.indexes().stream().anyMatch(Index::isWildcard)) {
            // A partial index stays unseen, a wildcard has any key, and a view may give any key another name.
            return !facts.isCollection() || paths.size() > 1 || paths.stream().anyMatch(mayLack);
        }
        boolean mayNarrow =
                !stages.filter(name -> !PASS_ALL_FIELDS.contains(name)).toList().equals(List.of("$project"));
        return facts.indexes().stream().anyMatch(index -> {
            List<String> passedOn = index.paths().stream()
                    .filter(key -> FieldPaths.overlaps(paths, key))
                    .toList();
            boolean holdsAll =
                    paths.stream().allMatch(path -> path.equals(Bson.ID) || FieldPaths.overlaps(index.paths(), path));
            boolean lacksId =
                    FilterSyntax.pins(filter, Bson.ID) && !index.paths().contains(Bson.ID);
            return !lacksId
                    && (mayNarrow || holdsAll)
                    && (passedOn.size() > 1 || passedOn.stream().anyMatch(mayLack));
        });
    }

    /** The paths of a {@code $group} or a {@code $count} on stored documents, but for those where missing counts as null. */
    public static List<String> toldFromNullBy(BsonValue group) {
        List<String> paths = new ArrayList<>();
        if (group instanceof BsonDocument fields) {
            fields.forEach((name, value) -> {
                boolean isKey = name.equals(Bson.ID);
                BsonValue operand =
                        isKey ? value : value.asDocument().values().iterator().next();
                if (!operand.isString()
                        || (!isKey
                                && !TAKE_MISSING_FOR_NULL.contains(
                                        value.asDocument().getFirstKey()))) {
                    collect(operand, paths);
                }
            });
        }
        return paths;
    }

    private static void collect(BsonValue expression, List<String> paths) {
        switch (expression) {
            case BsonString text
            when text.getValue().startsWith("$") -> paths.add(text.getValue().substring(1));
            case BsonDocument document -> document.values().forEach(part -> collect(part, paths));
            case BsonArray items -> items.forEach(item -> collect(item, paths));
            default -> {}
        }
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Location;
import dev.porthole.hazard.Patterns;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Condition;
import dev.porthole.query.Stage.Hazard;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Splits a filter into conditions that must all hold, so that each harmless one can use an index whatever stands
 * beside it. Where one must wait behind the barrier, a harmless condition that it implies can still go ahead.
 */
final class Conjunction {
    private final PipelineCheck place;
    private final List<Condition> conditions = new ArrayList<>();

    private Conjunction(PipelineCheck place) {
        this.place = place;
    }

    static List<Condition> split(BsonValue filter, Location at, PipelineCheck place) {
        Conjunction conjunction = new Conjunction(place);
        conjunction.add(filter, at);
        return conjunction.conditions;
    }

    private void add(BsonValue filter, Location at) {
        Operands.document(filter, at, FilterCheck.EXAMPLE).forEach((key, value) -> {
            switch (key) {
                case "$and" -> {
                    BsonArray branches = FilterCheck.branches(value, at.key(key));
                    for (int i = 0; i < branches.size(); i++) {
                        add(branches.get(i), at.key(key).index(i));
                    }
                }
                case "$or" -> addEither(FilterCheck.branches(value, at.key(key)), at.key(key));
                case "$expr" -> addExpression(value, at.key(key));
                default -> addClause(key, value, at);
            }
        });
    }

    private void addClause(String key, BsonValue value, Location parent) {
        ClauseCheck work = place.work().picksRows(place.joinDepth() == 0);
        BsonDocument checked = new FilterCheck(work).clause(key, value, "", parent.key(key));
        conditions.add(new Condition(checked, work.hazard(), work.isMovable()));
        if (work.hazard() != Hazard.NONE && !work.needsProjection() && !key.startsWith("$")) {
            Patterns.prefixOf(value).ifPresent(prefix -> addClause(key, prefix, parent));
        }
        String original = place.stream().original(key);
        if (original != null && work.hazard() == Hazard.NONE) {
            conditions.add(new Condition(renamed(checked, key, original), Hazard.NONE, true, true));
        }
    }

    /** For a filter on one field, which its readings may have spread under logical operators. */
    private static BsonDocument renamed(BsonDocument filter, String from, String to) {
        BsonDocument renamed = new BsonDocument();
        filter.forEach((key, value) -> {
            if (key.equals(from)) {
                renamed.put(to, value);
            } else {
                renamed.put(
                        key,
                        new BsonArray(value.asArray().stream()
                                .map(branch -> renamed(branch.asDocument(), from, to))
                                .toList()));
            }
        });
        return renamed;
    }

    private void addEither(BsonArray branches, Location at) {
        BsonArray whole = new BsonArray();
        BsonArray implied = new BsonArray();
        Hazard worst = Hazard.NONE;
        boolean movable = place.stream().isRowwise();
        for (int i = 0; i < branches.size(); i++) {
            List<Condition> parts = split(branches.get(i), at.index(i), place);
            List<Condition> ahead = parts.stream().filter(Condition::movable).toList();
            whole.add(Condition.all(
                    parts.stream().filter(part -> !part.aheadOnly()).toList()));
            if (!ahead.isEmpty()) {
                implied.add(Condition.all(ahead));
            }
            worst = worst.or(new Stage.Match(parts).hazard());
            movable &= ahead.size() == parts.size();
        }
        // One $or alone: nested ones would each be repeated in the one around them, and double at every level.
        if (!movable && implied.size() == branches.size() && !holdsEither(branches)) {
            conditions.add(new Condition(doc("$or", implied), Hazard.NONE, true, true));
        }
        conditions.add(new Condition(doc("$or", whole), worst, movable));
    }

    private static boolean holdsEither(BsonArray branches) {
        return branches.stream()
                .map(BsonValue::asDocument)
                .anyMatch(branch -> branch.containsKey("$or") || holdsEither(branch.getArray("$and", new BsonArray())));
    }

    private void addExpression(BsonValue value, Location at) {
        boolean isAnd = value instanceof BsonDocument only && only.size() == 1 && only.isArray("$and");
        List<BsonValue> parts = isAnd ? value.asDocument().getArray("$and") : List.of(value);
        BsonArray whole = new BsonArray();
        Hazard worst = Hazard.NONE;
        for (int i = 0; i < parts.size(); i++) {
            ClauseCheck work = place.work().picksRows(place.joinDepth() == 0);
            BsonValue part = ExpressionCheck.check(
                            work, parts.get(i), isAnd ? at.key("$and").index(i) : at)
                    .value();
            if (work.hazard() == Hazard.NONE) {
                conditions.add(new Condition(doc("$expr", part), Hazard.NONE, work.isMovable()));
            }
            whole.add(part);
            worst = worst.or(work.hazard());
        }
        // The harmless parts stay in it too, in order: an early one often guards a later one from an error.
        if (worst != Hazard.NONE) {
            conditions.add(new Condition(doc("$expr", isAnd ? doc("$and", whole) : whole.get(0)), worst, false));
        }
    }
}

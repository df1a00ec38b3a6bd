package dev.porthole.guard;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.guard.Step.Hazard;
import java.util.List;
import java.util.Set;
import org.bson.BsonValue;

/** One piece of a caller's query under check. Every field that it names goes through here, and its hazards add up. */
final class Work {
    private final Context context;
    private final Stream stream;
    private final Variables variables;
    private Shape document;
    private Hazard hazard = Hazard.NONE;
    private boolean asStored;
    private boolean needsProjection;
    private boolean readsComputed;
    private boolean isFilter;

    Work(Context context, Stream stream, Variables variables) {
        this.context = context;
        this.stream = stream;
        this.variables = variables;
        this.document = stream.shape();
        this.asStored = stream.isRowwise();
    }

    Variables variables() {
        return variables;
    }

    Shape document() {
        return document;
    }

    /** A scope is only checked, so nothing in it is to be mended. */
    boolean isScope() {
        return stream.isOfNoRead();
    }

    Hazard hazard() {
        return hazard;
    }

    /** Whether it can be done on the stored documents, ahead of the barrier and of every stage so far. */
    boolean isMovable() {
        return asStored && hazard == Hazard.NONE;
    }

    /** Says that it picks the rows of the answer, so that matching nothing will show. */
    Work picksRows(boolean picks) {
        isFilter = picks;
        return this;
    }

    void mark(Hazard found) {
        hazard = hazard.or(found);
    }

    /** On a stored document, it would see more than the caller may. */
    void markNeedsProjection() {
        needsProjection = true;
        mark(Hazard.SENSITIVE);
    }

    boolean needsProjection() {
        return needsProjection;
    }

    boolean readsComputed() {
        return readsComputed;
    }

    void spend(Shape result, Location at) {
        context.spend(result.weight(), at);
    }

    /** A variable's constant is read anew, and may be written out, wherever the variable is used. */
    void spendOnCopy(BsonValue constant, Location at) {
        context.spend(Limits.effortOfCopy(constant), at);
    }

    void countWidened(Location at) {
        context.countWidened(at);
    }

    void countCases(int more, Location at) {
        context.countCases(more, at);
    }

    /**
     * Text that is not of a field's declared type, such as "yesterday" for a date, bounds no range. But a document may
     * hold that very text, so a filter on equality is asked first.
     */
    void requireReadable(BsonValue literal, Shape target, boolean isEquality, Location at) {
        Refusal advice = Readings.misfit(literal, target, at);
        if (advice != null && isEquality && isFilter && target.isDeclared()) {
            context.adviseIfEmpty(advice);
        } else if (advice != null) {
            throw advice;
        }
    }

    void markRandom() {
        context.markRandom();
        mark(Hazard.SENSITIVE);
    }

    void readsEverything() {
        stream.usesEverything();
        markNeedsProjection();
    }

    void descends() {
        document = document.atAnyDepth();
    }

    /** A path in an expression, where a number is a name and never a position. */
    Shape read(String path, Location at) {
        Field field = note(Field.find(document, Operands.path(path, at), false, "", at));
        if (!field.shape().isWhole() || mayPointAtMask(field, path)) {
            markNeedsProjection();
        }
        return field.shape();
    }

    /** A path in the query language. Whether a partly readable value is a hazard is for the caller to say. */
    Field locate(String path, Location at) {
        Field field = note(Field.find(document, Operands.path(path, at), true, "", at));
        if (field.isInPart() && field.hasPosition()) {
            markNeedsProjection();
        }
        return field;
    }

    /** The gate cannot tell a number that is a name from a position, which may lead to a masked value. */
    private boolean mayPointAtMask(Field field, String path) {
        Source origin = field.isInPart() ? stream.origin(field.name()) : null;
        return origin != null && FieldPaths.hasPosition(path) && origin.isMasked(FieldPaths.root(path));
    }

    void requireFilterable(Field field, Location at) {
        Source origin = stream.origin(field.name());
        if (origin != null) {
            require(field, origin.filterable, origin.rules.filterable(), "filterable", at);
        }
    }

    /** Whether the field is masked as a whole, so that the stored value need not even be an array. */
    boolean isMasked(Field field) {
        Source origin = stream.origin(field.name());
        return origin != null && FieldPaths.covered(origin.rules.masks().keySet(), field.name());
    }

    Field sortBy(String path, Location at) {
        Field field = orderBy(path, at);
        Source origin = stream.origin(field.name());
        if (origin != null) {
            require(field, origin.sortable, origin.rules.sortable(), "sortable", at);
        }
        return field;
    }

    /** A sort key that needs only to be readable. */
    Field orderBy(String path, Location at) {
        Field field = locate(path, at);
        // A sort key counts the array elements that the projection drops.
        if (field.isInPart() || !field.shape().isWhole()) {
            markNeedsProjection();
        }
        return field;
    }

    private static void require(Field field, Set<String> allowed, List<String> listed, String use, Location at) {
        String name = field.name();
        if (!FieldPaths.covered(allowed, name) && (field.shape().isOpen() || !FieldPaths.overlaps(allowed, name))) {
            throw new Refusal(
                    at, "The field " + quote(name) + " is not " + use + ". These are: " + Names.list(listed) + ".");
        }
    }

    private Field note(Field field) {
        stream.uses(field.name());
        readsComputed |= stream.origin(field.name()) == null;
        asStored &= stream.isAsStored(field.name());
        return field;
    }
}

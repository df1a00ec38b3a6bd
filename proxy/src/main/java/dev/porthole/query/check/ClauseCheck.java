package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.query.QueryLimits;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.view.CollectionView;
import java.util.List;
import java.util.Set;
import org.bson.BsonValue;

/** One piece of a caller's query under check. Every field that it names goes through here, and its hazards add up. */
public final class ClauseCheck {
    private final CallCheck context;
    private final RowLineage stream;
    private final Variables variables;
    private Shape document;
    private Hazard hazard = Hazard.NONE;
    private boolean asStored;
    private boolean needsProjection;

    private boolean isFilter;

    ClauseCheck(CallCheck context, RowLineage stream, Variables variables) {
        this.context = context;
        this.stream = stream;
        this.variables = variables;
        this.document = stream.shape();
        this.asStored = stream.isRowwise();
    }

    public Variables variables() {
        return variables;
    }

    public Shape document() {
        return document;
    }

    Leniency leniency() {
        return context.leniency();
    }

    Hazard hazard() {
        return hazard;
    }

    /** Whether it can be done on the stored documents, ahead of the barrier and of every stage so far. */
    boolean isMovable() {
        return asStored && hazard == Hazard.NONE;
    }

    /** Says that it picks the rows of the answer, so that matching nothing will show. */
    ClauseCheck picksRows(boolean picks) {
        isFilter = picks;
        return this;
    }

    public void mark(Hazard found) {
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

    void spend(Shape result, Location at) {
        context.spend(result.weight(), at);
    }

    /** A variable's constant is read anew, and may be written out, wherever the variable is used. */
    void spendOnCopy(BsonValue constant, Location at) {
        context.spend(QueryLimits.effortOfCopy(constant), at);
    }

    public void countWidened(Location at) {
        context.countWidened(at);
    }

    public void countCases(int more, Location at) {
        context.countCases(more, at);
    }

    public boolean picksRows() {
        return isFilter;
    }

    public void adviseIfEmpty(Refusal advice) {
        context.adviseIfEmpty(advice);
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
        CollectionView origin = field.isInPart() ? stream.origin(field.name()) : null;
        return origin != null && FieldPaths.hasPosition(path) && origin.isMasked(FieldPaths.root(path));
    }

    void requireFilterable(Field field, Location at) {
        CollectionView origin = stream.origin(field.name());
        if (origin != null) {
            require(field, context.stored(origin).filterable, origin.rules.filterable(), "filterable", at);
        }
    }

    /** Whether the field is masked as a whole, so that the stored value need not even be an array. */
    boolean isMasked(Field field) {
        CollectionView origin = stream.origin(field.name());
        return origin != null && FieldPaths.covered(origin.rules.masks().keySet(), field.name());
    }

    Field sortBy(String path, Location at) {
        Field field = orderBy(path, at);
        CollectionView origin = stream.origin(field.name());
        if (origin != null) {
            require(field, context.stored(origin).sortable, origin.rules.sortable(), "sortable", at);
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

        asStored &= stream.isAsStored(field.name());
        return field;
    }
}

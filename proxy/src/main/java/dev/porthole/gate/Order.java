package dev.porthole.gate;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;
import static dev.porthole.gate.Encoded.require;

import dev.porthole.command.FieldPaths;
import dev.porthole.hazard.ComputedNumbers;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Follows a pipeline, and requires that nothing hidden decides the order of its rows wherever that order can show. Until
 * a hint or a sort settles it, MongoDB may have taken it from any index.
 */
public final class Order {
    /** The field that holds, for the length of one sort, what settles its ties. */
    public static final String TIE = "__portholeTie";

    public static final BsonValue BY_CONTENT = text("$$ROOT");

    /** Under a collation, contents that differ only in case would tie, but their hashes do not. */
    public static final BsonValue BY_CONTENT_AND_HASH =
            doc("content", BY_CONTENT).append("hash", doc("$toHashedIndexKey", BY_CONTENT));

    /** A sort would judge an {@code _id} that is an array by one element. */
    public static final BsonValue BY_WRAPPED_ID = doc(ID, text("$_id"));

    private static final Set<String> UNORDERED_ACCUMULATORS =
            Set.of("$sum", "$avg", "$count", "$min", "$max", "$minN", "$maxN", "$addToSet", "$setUnion");

    private final boolean collated;
    private boolean settled;
    private boolean idIsUnique;
    private boolean tieFieldSettles;
    private ComputedNumbers numbers = ComputedNumbers.NONE;

    /** The field of a {@code $lookup} whose rows are in no settled order, and so must be unwound at once. */
    private @Nullable String unsettledList;

    Order(boolean settled, boolean idIsUnique, boolean collated) {
        this.settled = settled;
        this.idIsUnique = idIsUnique;
        this.collated = collated;
    }

    Order branch() {
        Order branch = new Order(settled, idIsUnique, collated);
        branch.numbers = numbers;
        return branch;
    }

    static boolean isTieBreak(BsonDocument fields) {
        return fields.size() == 1
                && List.of(BY_CONTENT, BY_CONTENT_AND_HASH, BY_WRAPPED_ID).contains(fields.get(TIE, fields));
    }

    void pass(String stage, BsonValue body) {
        if (unsettledList != null) {
            require(
                    stage.equals("$unwind") && body.equals(doc("path", text("$" + unsettledList))),
                    "an order that is not settled");
            unsettledList = null;
            settled = false;
        }
        boolean mayBeTieBroken = tieFieldSettles;
        tieFieldSettles = false;
        switch (stage) {
            case "$match", "$redact" -> {}
            case "$sort" ->
                settled |= (idIsUnique && body.asDocument().containsKey(ID))
                        || (mayBeTieBroken && body.asDocument().containsKey(TIE));
            case "$limit" ->
                require(settled || body.asNumber().longValue() >= Barrier.CUTS_NOTHING, "an order that is not settled");
            case "$sample", "$count" -> settled = true;
            case "$facet" -> {
                settled = true;
                numbers = ComputedNumbers.ALL;
            }
            case "$group", "$bucket", "$bucketAuto" -> group(stage, body.asDocument());
            case "$project", "$addFields", "$unset", "$replaceWith", "$unwind" -> reshape(stage, body);
            default -> {
                requireSettled();
                numbers = numbers.after(stage, BsonNull.VALUE);
            }
        }
    }

    private void group(String stage, BsonDocument options) {
        boolean isGroup = stage.equals("$group");
        BsonDocument outputs = isGroup ? options : options.getDocument("output", new BsonDocument());
        // A group's key is spelt as its first row spelt it.
        if (collated
                || numbers.reach(stage, options)
                || outputs.entrySet().stream()
                        .anyMatch(output -> !output.getKey().equals(ID)
                                && !UNORDERED_ACCUMULATORS.containsAll(
                                        output.getValue().asDocument().keySet()))) {
            requireSettled();
        }
        settled = !isGroup || readsNoField(options.get(ID, options));
        idIsUnique = true;
        numbers = numbers.after(stage, options);
    }

    private static boolean readsNoField(BsonValue key) {
        return switch (key) {
            case BsonString text ->
                !text.getValue().startsWith("$") || text.getValue().startsWith("$$");
            case BsonArray items -> items.stream().allMatch(Order::readsNoField);
            case BsonDocument document -> document.containsKey("$literal");
            default -> true;
        };
    }

    private void reshape(String stage, BsonValue body) {
        if (stage.equals("$addFields") && isTieBreak(body.asDocument())) {
            BsonValue tie = body.asDocument().get(TIE, body);
            tieFieldSettles = idIsUnique
                    || (!numbers.any() && (tie.equals(BY_CONTENT_AND_HASH) || (tie.equals(BY_CONTENT) && !collated)));
            return;
        }
        numbers = numbers.after(stage, body);
        idIsUnique &= switch (stage) {
            case "$project" ->
                body.asDocument().entrySet().stream()
                        .allMatch(field -> !FieldPaths.covers(ID, field.getKey())
                                || (field.getKey().equals(ID) && isInclusion(field.getValue())));
            case "$addFields" -> !FieldPaths.overlaps(body.asDocument().keySet(), ID);
            case "$unset" ->
                (body instanceof BsonArray paths ? paths : List.of(body))
                        .stream()
                                .noneMatch(path ->
                                        FieldPaths.covers(ID, path.asString().getValue()));
            default -> false;
        };
    }

    private static boolean isInclusion(BsonValue flag) {
        return flag.equals(BsonBoolean.TRUE)
                || (flag.isNumber() && flag.asNumber().doubleValue() != 0);
    }

    void lookUp(Order joined, String as) {
        pass("$match", BsonNull.VALUE);
        require(joined.unsettledList == null, "an order that is not settled");
        unsettledList = joined.settled ? null : as;
        numbers = numbers.with(as);
        idIsUnique &= !FieldPaths.covers(ID, as);
    }

    void unite(Order other) {
        pass("$match", BsonNull.VALUE);
        settled &= other.settled && other.unsettledList == null;
        idIsUnique = false;
        numbers = ComputedNumbers.ALL;
    }

    void requireSettled() {
        require(settled && unsettledList == null, "an order that is not settled");
    }
}

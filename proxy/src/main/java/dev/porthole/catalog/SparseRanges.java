package dev.porthole.catalog;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FilterSyntax;
import java.util.function.UnaryOperator;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Beneath an {@code $or}, MongoDB may serve a range in {@code $expr} from a sparse index, and so lose the documents that
 * lack the field. It looks for no index beneath {@code $toBool}, which changes nothing else.
 */
public final class SparseRanges {
    private SparseRanges() {}

    /** Gives back the same object where there is nothing to change. */
    public static BsonDocument keptFromIndexes(BsonDocument filter) {
        return Bson.hasKey(filter, "$expr") ? filter(filter, false) : filter;
    }

    private static BsonDocument filter(BsonDocument filter, boolean inBranch) {
        BsonDocument written = new BsonDocument();
        filter.forEach((key, value) -> {
            if (Bson.LOGICAL.contains(key)) {
                boolean branches = inBranch || !key.equals("$and");
                written.put(key, each(value.asArray(), part -> filter(part.asDocument(), branches)));
            } else {
                written.put(key, key.equals("$expr") ? expression(value, inBranch) : value);
            }
        });
        return written;
    }

    /** It goes through every operator, since MongoDB folds those whose condition is constant. */
    private static BsonValue expression(BsonValue expression, boolean inBranch) {
        if (expression instanceof BsonArray items) {
            return each(items, item -> expression(item, inBranch));
        } else if (!(expression instanceof BsonDocument call)
                || call.containsKey("$literal")
                || call.containsKey("$toBool")) {
            return expression;
        } else if (call.size() == 1 && FilterSyntax.isRange(call.getFirstKey())) {
            return inBranch ? doc("$toBool", call) : call;
        } else {
            BsonDocument written = new BsonDocument();
            call.forEach((key, part) -> written.put(key, expression(part, inBranch || key.equals("$or"))));
            return written;
        }
    }

    private static BsonArray each(BsonArray items, UnaryOperator<BsonValue> change) {
        return new BsonArray(items.stream().map(change).toList());
    }
}

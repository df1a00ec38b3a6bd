package dev.porthole.guard;

import dev.porthole.command.CallFailure;
import dev.porthole.command.ServerError;
import java.util.Map;

/** Says what MongoDB's error means, without the scope, the hidden values and the addresses that its text can hold. */
public final class ErrorWords {
    private static final String CAUSE = ":: caused by ::";

    /** The planner prints the whole filter after these words. */
    private static final String PLANNER = "error processing query";

    private static final int MAX_TEXT = 400;
    private static final int QUERY_PLAN_KILLED = 175;

    private static final String MEMORY = "The query needs more memory than MongoDB allows it. Filter earlier, or gather"
            + " fewer values with $push, $addToSet or $facet.";
    private static final String TOO_LARGE =
            "A document in the pipeline grew past MongoDB's size limit. Filter or project"
                    + " earlier, or follow a $lookup directly with $unwind.";
    private static final String NO_BRANCH =
            "A value fits no bucket of $bucket, or no branch of $switch. Add a default.";
    private static final String SHARDED_JOIN =
            "This MongoDB version cannot join a sharded collection. Query it in a separate call.";
    private static final String PLAN = "MongoDB found no plan for the query. Filter on an indexed field.";

    private static final Map<Integer, String> FIXED = Map.ofEntries(
            Map.entry(
                    13,
                    "Porthole's database account may not read this collection. Retrying will not help: tell the operator."),
            Map.entry(146, MEMORY),
            Map.entry(292, MEMORY),
            Map.entry(16819, MEMORY),
            Map.entry(16945, MEMORY),
            Map.entry(40099, MEMORY),
            Map.entry(4031700, MEMORY),
            Map.entry(4568, TOO_LARGE),
            Map.entry(10334, TOO_LARGE),
            Map.entry(17419, TOO_LARGE),
            Map.entry(291, PLAN),
            Map.entry(40066, NO_BRANCH),
            Map.entry(7158303, NO_BRANCH),
            Map.entry(7749501, "The pipeline has too many stages for MongoDB. Split it."),
            Map.entry(28769, SHARDED_JOIN),
            Map.entry(31428, SHARDED_JOIN),
            Map.entry(51069, SHARDED_JOIN));

    private ErrorWords() {}

    public static CallFailure of(ServerError error, CheckedQuery query) {
        return new CallFailure(CallFailure.Kind.REJECTED, words(error, query));
    }

    /** Whether a hinted index is gone, or not yet built. */
    public static boolean isAboutHint(ServerError error) {
        return error.text().contains(PLANNER) || error.text().contains("hint") || error.code() == QUERY_PLAN_KILLED;
    }

    static boolean hasOwnWords(int code) {
        return FIXED.containsKey(code);
    }

    private static String words(ServerError error, CheckedQuery query) {
        String fixed = hasOwnWords(error.code()) ? FIXED.get(error.code()) : LengthGuard.explain(error, query);
        if (fixed != null) {
            return fixed;
        }
        String text = error.text();
        if (!CleanErrorCodes.contains(error.code()) || text.contains(PLANNER) || query.scopeMayThrow()) {
            return "MongoDB rejected the query with error " + error.code() + " (" + error.codeName() + "). Check the"
                    + " types and options of its operators; the same call will fail again.";
        }
        int cause = text.lastIndexOf(CAUSE);
        String last = (cause < 0 ? text : text.substring(cause + CAUSE.length())).strip();
        return "MongoDB rejected the query: " + (last.length() > MAX_TEXT ? last.substring(0, MAX_TEXT) + "…" : last);
    }
}

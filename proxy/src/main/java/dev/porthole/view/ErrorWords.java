package dev.porthole.view;

import dev.porthole.command.Blame;
import dev.porthole.command.CallFailure;
import dev.porthole.command.CallFailure.Kind;
import dev.porthole.command.ServerError;
import java.util.Map;

/** Says what MongoDB's error means, without the scope, the hidden values and the addresses that its text can hold. */
public final class ErrorWords {
    private static final String CAUSE = ":: caused by ::";

    /** The planner prints the whole filter after these words. */
    private static final String PLANNER = "error processing query";

    private static final int MAX_TEXT = 400;
    private static final int QUERY_PLAN_KILLED = 175;
    private static final int REJECTED_BY_SETTINGS = 411;
    private static final int ATLAS = 8000;

    private static final String MEMORY = "The query needs more memory than MongoDB allows it. Filter earlier, or gather"
            + " fewer values with $push, $addToSet or $facet.";
    private static final String TOO_LARGE =
            "A document in the pipeline grew past MongoDB's size limit. Filter or project"
                    + " earlier, or follow a $lookup directly with $unwind.";
    private static final String NO_BRANCH =
            "A value fits no bucket of $bucket, or no branch of $switch. Add a default.";
    private static final String SHARDED_JOIN =
            "This MongoDB version cannot join a sharded collection. Query it in a separate call.";
    private static final String TOO_LONG = "The pipeline has too many stages for MongoDB. Split it.";
    private static final String PLAN = "MongoDB found no plan for the query. Filter on an indexed field.";

    private static final Map<Integer, String> FIXED = Map.ofEntries(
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
            Map.entry(7749501, TOO_LONG),
            Map.entry(5054701, TOO_LONG),
            Map.entry(
                    5897900,
                    "$densify would add more rows than MongoDB allows. Narrow its bounds, or take a larger step."),
            Map.entry(28769, SHARDED_JOIN),
            Map.entry(31428, SHARDED_JOIN),
            Map.entry(51069, SHARDED_JOIN));

    private ErrorWords() {}

    /** A scope's or a view's own error may quote a hidden value. */
    public static CallFailure of(ServerError error, boolean mayQuoteHidden) {
        CallFailure failure = error.blame() == Blame.QUERY
                ? new CallFailure(Kind.REJECTED, words(error, mayQuoteHidden))
                : blameless(error);
        return failure.withCode(error.code());
    }

    private static CallFailure blameless(ServerError error) {
        String failed = "MongoDB failed with error " + error.code() + " (" + error.codeName() + ")";
        return switch (error.blame()) {
            case KILLED ->
                new CallFailure(
                        Kind.UNAVAILABLE,
                        "The query was killed in MongoDB, most likely by an operator. Do not repeat it unchanged: narrow"
                                + " it, or ask the operator.");
            case THROTTLED ->
                new CallFailure(
                        Kind.BUSY,
                        "MongoDB is limiting the rate of requests, and turned the query away. Wait a moment, then try"
                                + " again.");
            case FORBIDDEN ->
                new CallFailure(
                        Kind.UNAVAILABLE, forbidden(error.code()) + ". Retrying will not help: tell the operator.");
            case SERVER ->
                new CallFailure(
                        Kind.UNAVAILABLE,
                        failed + ". The query is not at fault. Try again shortly; if this lasts, tell the operator.");
            case UNCLEAR, QUERY ->
                new CallFailure(
                        Kind.REJECTED,
                        failed
                                + ", which does not say why. Try once more; if it fails again, write the query another way"
                                + " or tell the operator.");
        };
    }

    private static String forbidden(int code) {
        String unprivileged = "Porthole's database account may not read this collection";
        return switch (code) {
            case REJECTED_BY_SETTINGS -> "MongoDB's query settings bar queries of this shape";
            case ATLAS -> unprivileged + ", or the tier of the Atlas cluster does not allow the query";
            default -> unprivileged;
        };
    }

    /** Whether a hinted index is gone, or not yet built. */
    public static boolean isAboutHint(ServerError error) {
        // A refusal quotes the command, hint and all.
        return error.code() == QUERY_PLAN_KILLED
                || (error.blame().mayBeTheQuery()
                        && (error.text().contains(PLANNER) || error.text().contains("hint")));
    }

    public static boolean hasOwnWords(int code) {
        return FIXED.containsKey(code) || Blame.of(code) != Blame.QUERY;
    }

    private static String words(ServerError error, boolean mayQuoteHidden) {
        String fixed = FIXED.get(error.code());
        if (fixed != null) {
            return fixed;
        }
        String text = error.text();
        if (!CleanErrorCodes.contains(error.code()) || text.contains(PLANNER) || mayQuoteHidden) {
            return "MongoDB rejected the query with error " + error.code() + " (" + error.codeName() + "). Check the"
                    + " types and options of its operators; the same call will fail again.";
        }
        int cause = text.lastIndexOf(CAUSE);
        String last = (cause < 0 ? text : text.substring(cause + CAUSE.length())).strip();
        return "MongoDB rejected the query: " + (last.length() > MAX_TEXT ? last.substring(0, MAX_TEXT) + "…" : last);
    }
}

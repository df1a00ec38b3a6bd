package dev.porthole.promise;

import dev.porthole.command.Tool;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A generated call, and what is needed to judge its answer.
 *
 * @param arguments all but the names and the paging, as entries in the shell's notation
 * @param whole the same without the stages that {@code window} stands for
 * @param ranking stages that end in the sort which decides the order of the rows; empty when there is none
 * @param ordered whether the query fixes the order of all rows
 */
record Query(
        Tool tool,
        View view,
        String arguments,
        String whole,
        List<String> ranking,
        boolean ordered,
        Window window,
        int skip,
        int pageSize,
        Verdict verdict,
        Certainty certainty) {

    enum Verdict {
        HARMLESS,
        /** It may get advice where its answer would be empty. */
        HARMLESS_IF_FOUND,
        /** It may be refused. If it is not, its answer must be right. */
        DOUBTFUL,
        FORBIDDEN
    }

    enum Certainty {
        /** MongoDB fixes the rows, though not always their order. */
        DETERMINED,
        /** The rows depend on an order that MongoDB leaves open, so only the twins can be compared. */
        OPEN,
        RANDOM
    }

    /** A pipeline's closing {@code $skip} and {@code $limit}, which may cut through a tie. */
    record Window(int skip, int limit) {
        static final Window ALL = new Window(0, 1_000_000);
    }

    private static final String LOOSE = "«(.*?)¦(.*?)»";

    private static final Pattern PICKS_ONE =
            Pattern.compile("\\$(group|sortByCount|bucket|addToSet|set[UID]|m(in|ax)|sortArray|densify)");
    private static final Pattern SEES_CASE = Pattern.compile(
            "(?i)\\$(regex|regularExpression|indexOf[BC]|split|replace[OA]|[lr]?trim|toHashed|convert|jsonSchema|substr)");

    /** Whether it keeps one of several texts that its collation holds equal. */
    boolean picksAmongEqualTexts() {
        return view.collated()
                && (tool == Tool.DISTINCT || PICKS_ONE.matcher(arguments).find());
    }

    /** Whether it may go on to compute with the text that it kept, in a way that tells such texts apart. */
    boolean dependsOnItsPick() {
        return view.collated()
                && PICKS_ONE.matcher(arguments).find()
                && SEES_CASE.matcher(arguments).find();
    }

    /** Whether a refusal follows from a worst case that the manual names: of dense rows, or of a runaway pattern. */
    boolean meetsWorstCase(String refusal) {
        return (arguments.contains("$densify") && refusal.contains("MiB of generated rows"))
                || (arguments.contains("(a+)+")
                        && refusal.matches("(?s).*With \\$regex\\w+, the query could compute.*"));
    }

    /** A value with two spellings: as it is sent to Porthole, and as the mirror is asked. */
    static String loose(String sent, String meant) {
        return "«" + sent + "¦" + meant + "»";
    }

    static String meant(String text) {
        return text.replaceAll(LOOSE, "$2");
    }

    String sent() {
        return "collection: '" + view.name() + "', " + arguments.replaceAll(LOOSE, "$1");
    }

    @Override
    public String toString() {
        return tool.label() + " {" + sent() + (tool == Tool.COUNT ? "" : ", skip: " + skip + ", limit: " + pageSize)
                + "}";
    }
}

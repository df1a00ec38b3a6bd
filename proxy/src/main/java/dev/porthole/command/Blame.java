package dev.porthole.command;

import java.util.Set;

/** What an error of MongoDB's is owed to, going by its code and the categories of the server's error_codes.yml. */
public enum Blame {
    /** Someone ended the operation, its cursor or its client. */
    KILLED(43, 237, 279, 11601, 46841),

    /** The server limits its load. 16500 is Cosmos DB's. */
    THROTTLED(261, 365, 402, 433, 449, 450, 462, 16500),

    /** The account may not do this, or the operator's query settings bar it. 8000 is Atlas's. */
    FORBIDDEN(13, 391, 411, 8000),

    SERVER(
            // Locks, and interruptions that nobody asked for.
            24,
            46,
            90,
            107,
            112,
            117,
            208,
            355,
            453,
            91331,
            10045600,
            // A collection that changed under the query.
            136,
            175,
            215,
            314,
            // Files and storage.
            38,
            39,
            176,
            264,
            301,
            14031,
            // A read concern or a snapshot that cannot be served.
            76,
            94,
            123,
            148,
            187,
            211,
            239,
            246,
            250,
            272,
            // Routing, and the links between servers.
            63,
            70,
            71,
            141,
            145,
            150,
            199,
            203,
            216,
            230,
            249,
            343,
            407,
            13388,
            56846),

    /** The server's catch-all codes, which a failing disk and an odd value in a row can both provoke. */
    UNCLEAR(1, 8, 96),

    /** Every other code: each check of an operator has a number of its own, so these cannot be listed. */
    QUERY;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<Integer> codes;

    Blame(Integer... codes) {
        this.codes = Set.of(codes);
    }

    public static Blame of(int code) {
        for (Blame blame : values()) {
            if (blame.codes.contains(code)) {
                return blame;
            }
        }
        return QUERY;
    }

    /** Whether the query, or a row that it met, can be the cause. */
    public boolean mayBeTheQuery() {
        return this == QUERY || this == UNCLEAR;
    }
}

package dev.porthole.promise;

import java.util.List;

/** A field that holds values of many types, whichever one the policy declares, and filters that paste one back. */
final class Pastes {
    static final String FIELD = "zip";
    static final List<String> TYPES = List.of("'string'", "'int'", "'date'", "'decimal'", "'bool'");

    /** None is another's spelling, so that each matches itself alone. */
    static final List<String> VALUES =
            List.of("'10001'", "10002", "'n/a'", "25.31", "'true'", "{$date: '2026-05-01T00:00:00Z'}", "'2026-06-01'");

    private Pastes() {}

    static String filter(Draft draft) {
        // Text that is no date gets advice in place of an empty answer.
        draft.doubtIfEmpty();
        String value = draft.dice.pick(VALUES);
        return draft.dice
                .of(
                        "{zip: V}",
                        "{zip: {$in: [V, null]}}",
                        "{zip: {$ne: V}}",
                        "{zip: {$all: [V]}}",
                        "{$expr: {$eq: ['$zip', V]}}",
                        "{$expr: {$ne: [V, '$zip']}}",
                        "{$expr: {$in: ['$zip', [V]]}}")
                .replace("V", value);
    }
}

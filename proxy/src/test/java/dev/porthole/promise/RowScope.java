package dev.porthole.promise;

import java.util.List;
import java.util.Map;

/** A scope with values of its field on either side of it, so that no test has to evaluate a filter. */
record RowScope(String filter, String field, List<String> inside, List<String> outside, Map<String, String> types) {
    static final String CLAIMS = "{groups: ['analysts'], org: 'HIDDEN-ours', access: {regions: ['north', 'east']},"
            + " odd: '$tenant', " + ClaimScopes.CLAIMS + "}";

    private static final List<String> OURS = List.of("'HIDDEN-ours'");
    private static final List<String> THEIRS = List.of("'HIDDEN-theirs'", "null");

    /** A claim grants no row that only a collation makes equal to it. */
    private static final List<String> UNCLAIMED = List.of("'HIDDEN-OURS'", "'HIDDEN-theirs'", "null");

    private static final List<String> NEAR = List.of("'north'", "'east'");
    private static final List<String> FAR = List.of("'HIDDEN-south'", "7");
    private static final List<String> LOW = List.of("0", "1", "2");
    private static final List<String> HIGH = List.of("5", "'HIDDEN-level'");

    private static final List<RowScope> ALL = List.of(
            new RowScope("{tenant: 'HIDDEN-ours'}", "tenant", OURS, THEIRS),
            new RowScope("{tenant: {$claim: 'org'}}", "tenant", OURS, UNCLAIMED),
            new RowScope("{tenant: {$claim: 'odd'}}", "tenant", List.of("'$tenant'"), THEIRS),
            new RowScope("{$expr: {$eq: ['$tenant', 'HIDDEN-ours']}}", "tenant", OURS, THEIRS),
            new RowScope("{region: {$in: ['north', 'east']}}", "region", NEAR, FAR),
            new RowScope(
                    "{region: {$in: {$claim: 'access.regions'}}}",
                    "region",
                    NEAR,
                    List.of("'NORTH'", "'HIDDEN-south'", "7")),
            new RowScope("{$or: [{region: 'north'}, {region: {$regex: '^ea'}}]}", "region", NEAR, FAR),
            new RowScope("{deleted: {$ne: true}}", "deleted", List.of("false", "null"), List.of("true", "'true'")),
            new RowScope("{level: {$lt: 3}}", "level", LOW, HIGH),
            new RowScope("{$expr: {$lt: ['$level', 3]}}", "level", LOW, HIGH));

    RowScope(String filter, String field, List<String> inside, List<String> outside) {
        this(filter, field, inside, outside, Map.of());
    }

    static RowScope generate(Dice dice) {
        return dice.percent(35) ? ClaimScopes.generate(dice) : dice.pick(ALL);
    }
}

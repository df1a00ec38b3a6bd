package dev.porthole.promise;

import java.util.List;

/** A scope with values of its field on either side of it, so that no test has to evaluate a filter. */
record RowScope(String filter, String field, List<String> inside, List<String> outside) {
    static final String CLAIMS = "{groups: ['analysts'], org: 'HIDDEN-ours', access: {regions: ['north', 'east']},"
            + " odd: '$tenant', account: '6a9d0100000000000000ffff'}";

    private static final List<String> OURS = List.of("'HIDDEN-ours'");
    private static final List<String> THEIRS = List.of("'HIDDEN-OURS'", "'HIDDEN-theirs'", "null");
    private static final List<String> NEAR = List.of("'north'", "'east'");
    private static final List<String> FAR = List.of("'HIDDEN-south'", "7");
    private static final List<String> LOW = List.of("0", "1", "2");
    private static final List<String> HIGH = List.of("5", "'HIDDEN-level'");

    static final List<RowScope> ALL = List.of(
            new RowScope("{tenant: 'HIDDEN-ours'}", "tenant", OURS, THEIRS),
            new RowScope("{tenant: {$claim: 'org'}}", "tenant", OURS, THEIRS),
            new RowScope("{tenant: {$claim: 'odd'}}", "tenant", List.of("'$tenant'"), THEIRS),
            new RowScope("{$expr: {$eq: ['$tenant', 'HIDDEN-ours']}}", "tenant", OURS, THEIRS),
            new RowScope("{region: {$in: ['north', 'east']}}", "region", NEAR, FAR),
            new RowScope("{region: {$in: {$claim: 'access.regions'}}}", "region", NEAR, FAR),
            new RowScope("{$or: [{region: 'north'}, {region: {$regex: '^ea'}}]}", "region", NEAR, FAR),
            new RowScope("{deleted: {$ne: true}}", "deleted", List.of("false", "null"), List.of("true")),
            new RowScope("{level: {$lt: 3}}", "level", LOW, HIGH),
            new RowScope("{$expr: {$lt: ['$level', 3]}}", "level", LOW, HIGH));
}

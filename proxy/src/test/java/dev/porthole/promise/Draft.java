package dev.porthole.promise;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** One query while it is generated: the choices, and what they mean for how it is judged. */
final class Draft {
    final Dice dice;
    final List<View> views;
    private final double serverVersion;
    private final boolean hostile;
    private final Set<Boolean> collations = new HashSet<>();
    private int names;

    Query.Verdict verdict = Query.Verdict.HARMLESS;
    Query.Certainty certainty = Query.Certainty.DETERMINED;

    Draft(Dice dice, List<View> views, double serverVersion) {
        this.dice = dice;
        this.views = views;
        this.serverVersion = serverVersion;
        hostile = dice.percent(25);
    }

    /** No command can serve two collations. */
    void reads(View view) {
        if (collations.add(view.collated()) && collations.size() > 1) {
            verdict = Query.Verdict.FORBIDDEN;
        }
    }

    /** MongoDB 8.0 can crash, or take all memory, when it sorts by a path through nested arrays under a collation. */
    boolean survivesNestedSort() {
        return !supports(8.0) || !collations.contains(true);
    }

    boolean supports(double version) {
        return serverVersion >= version;
    }

    Operator operator(List<Operator> table, Predicate<Operator> test) {
        return dice.pick(table.stream()
                .filter(operator -> supports(operator.since()) && test.test(operator))
                .toList());
    }

    /** Whether to step outside the harmless here, after which the guard may refuse the query. */
    boolean strays(int chance) {
        boolean strays = hostile && dice.percent(chance);
        if (strays) {
            doubt();
        }
        return strays;
    }

    void doubt() {
        if (verdict != Query.Verdict.FORBIDDEN) {
            verdict = Query.Verdict.DOUBTFUL;
        }
    }

    void doubtIfEmpty() {
        if (verdict == Query.Verdict.HARMLESS) {
            verdict = Query.Verdict.HARMLESS_IF_FOUND;
        }
    }

    String forbidden(String... choices) {
        verdict = Query.Verdict.FORBIDDEN;
        return dice.of(choices);
    }

    void leaveOpen() {
        if (certainty == Query.Certainty.DETERMINED) {
            certainty = Query.Certainty.OPEN;
        }
    }

    String random(String text) {
        certainty = Query.Certainty.RANDOM;
        return text;
    }

    String fresh(String prefix) {
        return prefix + ++names;
    }

    /** A name for a new field. It may shadow a stored one, hidden or not. */
    String nameFor(Kind kind) {
        if (kind == Kind.SET) {
            return fresh(Canonical.SET);
        }
        return dice.percent(12) ? dice.of("rank", "note", "tenant", "n", "word", "address", "card") : fresh("f");
    }

    /** A field that passes the test or, when straying, any that is stored, whether or not it may be used. */
    Optional<Field> field(Shape shape, Predicate<Field> test) {
        if (strays(12)) {
            Field any = dice.pick(Schema.FIELDS);
            if (!shape.isUnstable(any)) {
                return Optional.of(Field.computed(any.path(), any.kind()));
            }
        }
        List<Field> fit = shape.where(test.and(field -> !shape.isUnstable(field)));
        return fit.isEmpty() ? Optional.empty() : Optional.of(dice.pick(fit));
    }
}

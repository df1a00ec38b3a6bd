package dev.porthole.promise;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Judges many generated queries, and keeps the tally. */
final class Survey {
    static final int QUERIES_PER_WORLD = 200;

    private static final int FAULTY_PERCENT = 3;
    private static final int SHOWN_PER_FAULT = Integer.getInteger("porthole.shown", 3);

    record Failure(Judge.Fault fault, Query query, String report) {}

    final List<Failure> failures = new ArrayList<>();
    private final Map<Judge.Outcome, Integer> outcomes = new EnumMap<>(Judge.Outcome.class);
    private final Server server;
    private final Function<Caller, BiFunction<Tool, String, Reply>> route;
    private int asked;
    private int withRows;

    Survey(Server server) {
        this(server, caller -> caller::call);
    }

    /** @param route how a call reaches MongoDB */
    Survey(Server server, Function<Caller, BiFunction<Tool, String, Reply>> route) {
        this.server = server;
        this.route = route;
    }

    /** Each world takes the next seed, so that a failure repeats from its own seed with one world's queries. */
    Survey run(long seed, int queries, int perWorld) {
        for (int done = 0; done < queries; done += perWorld) {
            visit(seed + done / perWorld, Math.min(perWorld, queries - done));
        }
        return this;
    }

    void visit(long seed, int queries) {
        try (World world = new World(server, seed);
                Caller caller = callerOf(world)) {
            Dice faults = new Dice(~seed);
            for (int i = 0; i < queries; i++) {
                Query query = Queries.generate(world.views(), server.version(), seed * 1_000_003 + i);
                asked++;
                Judge judge = new Judge(
                        world, route.apply(caller), arguments -> caller.explain(query.tool(), arguments), query);
                try {
                    Judge.Ruling ruling = judge.rule();
                    if (ruling.outcome() != Judge.Outcome.REFUSED) {
                        judge.ruleOnReferencePlan(caller::callByReferencePlan);
                    }
                    if (faults.percent(FAULTY_PERCENT)) {
                        try (Caller newcomer = callerOf(world)) {
                            judge.ruleAfterFault(newcomer::call, () -> MetadataFault.generate(server, faults));
                        }
                    }
                    outcomes.merge(ruling.outcome(), 1, Integer::sum);
                    withRows += ruling.hasRows() ? 1 : 0;
                } catch (Judge.Broken broken) {
                    String report = "%s at seed %d, query %d (%s): %s%n    call:  %s%n    sent:  %s%n    rules: %s"
                            .formatted(
                                    broken.fault,
                                    seed,
                                    i,
                                    query.certainty(),
                                    broken.getMessage(),
                                    query,
                                    sent(caller, judge),
                                    world.describe(query.sent()));
                    failures.add(new Failure(broken.fault, query, report));
                } catch (RuntimeException e) {
                    throw new AssertionError("At seed " + seed + ", query " + i + ": " + query, e);
                }
            }
        }
    }

    private Caller callerOf(World world) {
        return new Caller(server.uri(world.account), world.policy(), RowScope.CLAIMS);
    }

    private static String sent(Caller caller, Judge judge) {
        Query query = judge.query();
        try {
            return caller.explain(query.tool(), judge.arguments(judge.world().first, query.skip(), query.pageSize()))
                    .toJson()
                    .replace("\"", "");
        } catch (Refusal refusal) {
            return "nothing";
        }
    }

    int count(Judge.Outcome outcome) {
        return outcomes.getOrDefault(outcome, 0);
    }

    int asked() {
        return asked;
    }

    int withRows() {
        return withRows;
    }

    String tally() {
        int accepted = asked - failures.size() - count(Judge.Outcome.REFUSED);
        return "MongoDB %s%s: %d queries, %d accepted, %d returned rows, %d broke the promise; %s"
                .formatted(
                        server.version(),
                        server.cluster() == null ? "" : " sharded",
                        asked,
                        accepted,
                        withRows,
                        failures.size(),
                        outcomes);
    }

    /** In place of shrinking, the shortest queries that show each fault. */
    String shortestFailures() {
        return failures.stream().collect(groupingBy(Failure::fault)).values().stream()
                .map(alike -> alike.size() + " of " + alike.get(0).fault() + "\n"
                        + alike.stream()
                                .sorted(Comparator.comparingInt(
                                        failure -> failure.query().arguments().length()))
                                .limit(SHOWN_PER_FAULT)
                                .map(Failure::report)
                                .collect(joining("\n")))
                .collect(joining("\n\n"));
    }
}

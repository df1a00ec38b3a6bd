package dev.porthole.promise;

import com.mongodb.MongoServerException;
import dev.porthole.command.Tool;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Holds one query to the promise.
 *
 * @param commandFor the command that Porthole sends for some arguments
 */
record Judge(
        World world, BiFunction<Tool, String, Reply> porthole, Function<String, BsonDocument> commandFor, Query query) {
    private static final int MOST_PAGES = 10;
    private static final String UNAVAILABLE = "UNAVAILABLE";

    enum Outcome {
        REFUSED,
        /** Accepted and rejected by MongoDB, as on the mirror. */
        ERROR,
        /** An expression throws on visible data, and only one of the two plans evaluated it there. */
        ERROR_BY_PLAN,

        /** MongoDB's own rows turn on its optimiser, or on the order of insertion where the query leaves no order open. */
        SEVERAL_ANSWERS,
        LEAKS_CHECKED,
        TWINS_COMPARED,
        MIRROR_COMPARED
    }

    enum Fault {
        HIDDEN_TEXT,
        TWINS_DIFFER,
        MIRROR_DIFFERS,
        PAGES_DIFFER,
        HARMLESS_REFUSED,
        FORBIDDEN_ACCEPTED,
        /** The gate stopped it, or it failed otherwise than by MongoDB's error. */
        FAILED,
        ERROR_ADDED,
        ERROR_DROPPED,
        /** An answer after a failed metadata command is not the one from before. */
        FAULT_KEPT,
        /** The optimised plan and the reference plan do not give the same rows. */
        PLANS_DIFFER
    }

    record Ruling(Outcome outcome, boolean hasRows) {}

    static final class Broken extends Exception {
        private static final long serialVersionUID = 1;
        final Fault fault;

        Broken(Fault fault, String detail) {
            super(detail);
            this.fault = fault;
        }
    }

    Ruling rule() throws Broken {
        Answer first = ask(world.first, query.pageSize());
        Answer second = ask(world.second, query.pageSize());
        requireClean(first);
        requireClean(second);
        boolean refused = first.last().is(Reply.REFUSED);
        if (refused || query.certainty() != Query.Certainty.RANDOM) {
            try {
                requireAlike(Fault.TWINS_DIFFER, first, second);
            } catch (Broken differ) {
                // The planner's pick of an index can turn on hidden data, and decides the order of ties. Each must be
                // right.
                if (first.failed() || second.failed() || Objects.equals(hintOn(world.first), hintOn(world.second))) {
                    throw differ;
                }
                if (isDetermined()) {
                    compare(second);
                }
            }
        }
        if (refused) {
            // Refusing what MongoDB would reject on any data only gives the error sooner.
            require(
                    !isHarmless()
                            || !runsOnNoData()
                            || query.meetsWorstCase(first.last().text()),
                    Fault.HARMLESS_REFUSED,
                    first.last());
            return new Ruling(Outcome.REFUSED, false);
        }
        require(query.verdict() != Query.Verdict.FORBIDDEN, Fault.FORBIDDEN_ACCEPTED, first.last());
        Outcome outcome = query.certainty() == Query.Certainty.RANDOM ? Outcome.LEAKS_CHECKED : compare(first);
        boolean countsNone = query.tool() == Tool.COUNT && first.last().text().equals("{\"count\":0}");
        return new Ruling(outcome, !first.rows().isEmpty() && !countsNone);
    }

    /**
     * Asks a Porthole that knows nothing yet while metadata commands fail: it may give up, but what it answers is right.
     * Asked again when they work, it has kept nothing of the failure.
     */
    void ruleAfterFault(BiFunction<Tool, String, Reply> newcomer, Supplier<MetadataFault> faults) throws Broken {
        Judge fresh = new Judge(world, newcomer, commandFor, query);
        Answer troubled;
        MetadataFault fault = faults.get();
        try (fault) {
            troubled = Answer.follow(
                    query.skip(),
                    MOST_PAGES,
                    skip -> newcomer.apply(query.tool(), arguments(world.second, skip, query.pageSize())));
        }
        if (!troubled.last().is(UNAVAILABLE)) {
            requireClean(troubled);
            if (!troubled.failed() && isDetermined()) {
                compare(troubled);
            }
        }
        if (query.certainty() != Query.Certainty.RANDOM) {
            requireAlike(
                    Fault.FAULT_KEPT, ask(world.second, query.pageSize()), fresh.ask(world.second, query.pageSize()));
        }
    }

    /** They may order rows otherwise where the query leaves that open, and only one may meet a row that fails. */
    void ruleOnReferencePlan(BiFunction<Tool, String, Reply> reference) throws Broken {
        if (query.certainty() == Query.Certainty.RANDOM) {
            return;
        }
        Judge plain = new Judge(world, reference, commandFor, query);
        Answer answer = plain.ask(world.second, query.pageSize());
        requireClean(answer);
        requireAlike(Fault.TWINS_DIFFER, plain.ask(world.first, query.pageSize()), answer);
        if (isDetermined() && !answer.failed()) {
            try {
                plain.compare(answer);
            } catch (Broken differs) {
                throw new Broken(Fault.PLANS_DIFFER, differs.getMessage());
            }
        }
    }

    private static void requireClean(Answer answer) throws Broken {
        for (Reply reply : answer.replies()) {
            int secret = reply.text().toUpperCase(Locale.ROOT).indexOf(Canonical.SECRET + "-");
            require(secret < 0, Fault.HIDDEN_TEXT, Difference.excerpt(reply.text(), Math.max(0, secret - 100)));
            require(
                    List.of(Reply.ANSWERED, Reply.REFUSED, Reply.REJECTED).contains(reply.status()),
                    Fault.FAILED,
                    reply);
        }
    }

    private static void requireAlike(Fault fault, Answer one, Answer other) throws Broken {
        if (!one.replies().equals(other.replies())) {
            requireSame(fault, one.ending(), other.ending());
            requireSame(fault, Canonical.TWINS.of(one.rows()), Canonical.TWINS.of(other.rows()));
        }
    }

    private @Nullable BsonValue hintOn(String database) {
        return commandFor
                .apply(arguments(database, query.skip(), query.pageSize()))
                .get("hint");
    }

    private boolean isDetermined() {
        return query.certainty() == Query.Certainty.DETERMINED && !query.dependsOnItsPick();
    }

    private boolean isHarmless() {
        if (query.verdict() != Query.Verdict.HARMLESS_IF_FOUND) {
            return query.verdict() == Query.Verdict.HARMLESS;
        }
        return new Mirror(world.database(world.mirror), query).findsAny();
    }

    private Outcome compare(Answer answer) throws Broken {
        Mirror mirror = new Mirror(world.database(world.mirror), query);
        List<BsonValue> all;
        try {
            all = mirror.rows();
        } catch (MongoServerException e) {
            require(
                    answer.failed() || runsOnNoData() || failsOnASkippedRow() || isPutOff(e),
                    Fault.ERROR_DROPPED,
                    e.getMessage());
            return answer.failed() ? Outcome.ERROR : Outcome.ERROR_BY_PLAN;
        }
        if (answer.failed()) {
            require(!ask(world.empty, query.pageSize()).failed(), Fault.ERROR_ADDED, answer.last());
            return Outcome.ERROR_BY_PLAN;
        }
        require(answer.complete() || answer.replies().size() == MOST_PAGES, Fault.PAGES_DIFFER, "no nextSkip");
        if (!isDetermined()) {
            if (answer.replies().size() > 1) {
                List<String> paged = Canonical.TWINS.of(answer.rows());
                List<String> whole =
                        Canonical.TWINS.of(ask(world.first, Caller.LARGEST_PAGE).rows());
                requireSame(
                        Fault.PAGES_DIFFER,
                        paged,
                        answer.complete()
                                ? whole
                                : whole.stream().limit(paged.size()).toList());
            }
            return Outcome.TWINS_COMPARED;
        }
        String contradiction;
        try {
            contradiction = mirror.contradict(all, answer).orElse("");
        } catch (MongoServerException e) {
            // Ranking the rows evaluated an expression that the whole pipeline had no use for.
            return Outcome.ERROR_BY_PLAN;
        }

        if (!contradiction.isEmpty()
                && (isGivenByTheOptimiser(answer)
                        || world.anyShuffledMirror(other -> new Mirror(other, query).hasOtherRows(all)))) {
            return Outcome.SEVERAL_ANSWERS;
        }
        require(contradiction.isEmpty(), Fault.MIRROR_DIFFERS, contradiction);
        return Outcome.MIRROR_COMPARED;
    }

    /** MongoDB 8.0 moves a filter on a group's key ahead of the group, where a missing field is not yet null. */
    private boolean isGivenByTheOptimiser(Answer answer) {
        Mirror mirror = new Mirror(world.database(world.mirror), query, true);
        return mirror.contradict(mirror.rows(), answer).isEmpty();
    }

    /** A {@code $facet} gives a row even on no data, and MongoDB computes nothing for a row that it skips. */
    private boolean failsOnASkippedRow() {
        return porthole.apply(query.tool(), arguments(world.first, 0, query.pageSize()))
                .is(Reply.REJECTED);
    }

    /** MongoDB computes no constant beforehand that holds a guard on its length, so only a row can make it fail. */
    private boolean isPutOff(MongoServerException error) {
        return error.getMessage().contains("Failed to optimize")
                && commandFor
                        .apply(arguments(world.first, 0, query.pageSize()))
                        .toJson()
                        .contains("porthole:$range");
    }

    private boolean runsOnNoData() {
        try {
            new Mirror(world.database(world.empty), query).rows();
            return true;
        } catch (MongoServerException e) {
            return false;
        }
    }

    private Answer ask(String database, int pageSize) {
        return Answer.follow(query.skip(), MOST_PAGES, skip -> {
            Reply reply = porthole.apply(query.tool(), arguments(database, skip, pageSize));
            if (reply.is(UNAVAILABLE)) {
                throw new IllegalStateException("MongoDB is gone: " + reply);
            }
            return new Reply(reply.status(), reply.text().replace(database, "twin"));
        });
    }

    String arguments(String database, long skip, int pageSize) {
        String paging = query.tool() == Tool.COUNT ? "" : ", skip: " + skip + ", limit: " + pageSize;
        return "{database: '" + database + "', " + query.sent() + paging + "}";
    }

    private static void requireSame(Fault fault, Object one, Object other) throws Broken {
        if (!one.equals(other)) {
            throw new Broken(fault, Difference.between(one.toString(), other.toString()));
        }
    }

    private static void require(boolean holds, Fault fault, Object detail) throws Broken {
        if (!holds) {
            throw new Broken(
                    fault,
                    detail.toString()
                            .lines()
                            .map(line -> Difference.excerpt(line, 0))
                            .collect(Collectors.joining("\n")));
        }
    }
}

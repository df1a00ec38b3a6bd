package dev.porthole.promise;

import com.mongodb.MongoServerException;
import dev.porthole.command.Tool;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.bson.BsonValue;

/** Holds one query to the promise. */
record Judge(World world, BiFunction<Tool, String, Reply> porthole, Query query) {
    private static final int MOST_PAGES = 10;

    enum Outcome {
        REFUSED,
        /** Accepted and rejected by MongoDB, as on the mirror. */
        ERROR,
        /** An expression throws on visible data, and only one of the two plans evaluated it there. */
        ERROR_BY_PLAN,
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
        ERROR_DROPPED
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
        for (Reply reply : Stream.concat(first.replies().stream(), second.replies().stream())
                .toList()) {
            int secret = reply.text().toUpperCase(Locale.ROOT).indexOf(Canonical.SECRET + "-");
            require(secret < 0, Fault.HIDDEN_TEXT, Difference.excerpt(reply.text(), Math.max(0, secret - 100)));
            require(
                    List.of(Reply.ANSWERED, Reply.REFUSED, Reply.REJECTED).contains(reply.status()),
                    Fault.FAILED,
                    reply);
        }
        boolean refused = first.last().is(Reply.REFUSED);
        if (!first.replies().equals(second.replies()) && (refused || query.certainty() != Query.Certainty.RANDOM)) {
            requireSame(Fault.TWINS_DIFFER, first.ending(), second.ending());
            requireSame(Fault.TWINS_DIFFER, Canonical.TWINS.of(first.rows()), Canonical.TWINS.of(second.rows()));
        }
        if (refused) {
            // Refusing what MongoDB would reject on any data only gives the error sooner.
            require(query.verdict() != Query.Verdict.HARMLESS || !runsOnNoData(), Fault.HARMLESS_REFUSED, first.last());
            return new Ruling(Outcome.REFUSED, false);
        }
        require(query.verdict() != Query.Verdict.FORBIDDEN, Fault.FORBIDDEN_ACCEPTED, first.last());
        Outcome outcome = query.certainty() == Query.Certainty.RANDOM ? Outcome.LEAKS_CHECKED : compare(first);
        boolean countsNone = query.tool() == Tool.COUNT && first.last().text().equals("{\"count\":0}");
        return new Ruling(outcome, !first.rows().isEmpty() && !countsNone);
    }

    private Outcome compare(Answer answer) throws Broken {
        Mirror mirror = new Mirror(world.database(world.mirror), query);
        List<BsonValue> all;
        try {
            all = mirror.rows();
        } catch (MongoServerException e) {
            require(answer.failed() || runsOnNoData(), Fault.ERROR_DROPPED, e.getMessage());
            return answer.failed() ? Outcome.ERROR : Outcome.ERROR_BY_PLAN;
        }
        if (answer.failed()) {
            require(!ask(world.empty, query.pageSize()).failed(), Fault.ERROR_ADDED, answer.last());
            return Outcome.ERROR_BY_PLAN;
        }
        require(answer.complete() || answer.replies().size() == MOST_PAGES, Fault.PAGES_DIFFER, "no nextSkip");
        if (query.certainty() == Query.Certainty.OPEN) {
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
        require(contradiction.isEmpty(), Fault.MIRROR_DIFFERS, contradiction);
        return Outcome.MIRROR_COMPARED;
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
            if (reply.is("UNAVAILABLE")) {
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
            throw new Broken(fault, Difference.excerpt(detail.toString(), 0));
        }
    }
}

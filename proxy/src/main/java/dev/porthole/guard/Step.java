package dev.porthole.guard;

import dev.porthole.command.Bson;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** A checked stage, with what the rewrite must know of it. */
sealed interface Step {
    Hazard hazard();

    default Flow flow() {
        return Flow.EACH;
    }

    /** The filters among these steps that MongoDB could move, unknown to the rewrite, since no barrier holds them. */
    static List<BsonDocument> freeFilters(List<Step> steps) {
        return conditions(steps)
                .filter(condition -> condition.hazard() == Hazard.NONE)
                .map(Condition::filter)
                .toList();
    }

    static java.util.stream.Stream<Condition> conditions(List<Step> steps) {
        return steps.stream().filter(Match.class::isInstance).flatMap(match -> ((Match) match).conditions().stream());
    }

    /** Why work must wait behind the barrier, from none to the worst. */
    enum Hazard {
        /** It cannot throw or run away, and reads only whole, unmasked values. */
        NONE,
        /** On a stored document it could run away, or give another result than on a projected one. */
        SENSITIVE,
        /** It can fail, and quote the value that made it fail. */
        THROWS;

        Hazard or(Hazard other) {
            return compareTo(other) >= 0 ? this : other;
        }

        static Hazard of(List<? extends Step> steps) {
            Hazard worst = NONE;
            for (Step step : steps) {
                worst = worst.or(step.hazard());
            }
            return worst;
        }
    }

    /** What a step needs of the order of its input. */
    enum Order {
        ANY,
        /** Any order that no hidden field decides. */
        BLIND,
        /** The same blind order on every run. */
        FIXED;

        Order or(Order other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    enum Flow {
        /** Each document gives its own results, in order. */
        EACH,
        /** The same, but most documents may give none. */
        FILTER,
        /** It picks documents by their position. */
        SLICE,
        /** It picks documents by chance, in an order of its own. */
        SAMPLE,
        /** It sorts within itself, where nothing can be added to settle ties. */
        WINDOW,
        /** It takes in all documents before it gives out one. */
        ALL
    }

    /**
     * One part of a conjunction.
     *
     * @param movable whether it may be asked of the stored document instead
     * @param aheadOnly whether another condition implies it, so that it is of use only on the stored document
     */
    record Condition(BsonDocument filter, Hazard hazard, boolean movable, boolean aheadOnly) {
        Condition(BsonDocument filter, Hazard hazard, boolean movable) {
            this(filter, hazard, movable, false);
        }

        static BsonDocument all(List<Condition> conditions) {
            return Bson.all(conditions.stream().map(Condition::filter).toList());
        }
    }

    record Match(List<Condition> conditions) implements Step {
        @Override
        public Flow flow() {
            return Flow.FILTER;
        }

        @Override
        public Hazard hazard() {
            Hazard worst = Hazard.NONE;
            for (Condition condition : conditions) {
                worst = worst.or(condition.hazard());
            }
            return worst;
        }
    }

    record Sort(BsonDocument keys, Hazard hazard, boolean movable, Stream.Identity identity) implements Step {
        @Override
        public Flow flow() {
            return Flow.ALL;
        }
    }

    /** A stage that is sent as it is. {@code sets} are its new fields that hold a set. */
    record Plain(BsonDocument stage, Flow flow, Hazard hazard, List<String> sets) implements Step {
        Plain(BsonDocument stage, Flow flow, Hazard hazard) {
            this(stage, flow, hazard, List.of());
        }
    }

    /** A projection that only keeps paths, and so can be merged with the policy's. */
    record Keep(List<String> paths) implements Step {
        @Override
        public Hazard hazard() {
            return Hazard.NONE;
        }
    }

    /**
     * A stage that makes one document of many.
     *
     * @param direct whether it may read the stored documents, in place of their projection
     * @param orderBy what puts its results in a fixed order, or null where they come in one
     */
    record Group(
            BsonDocument stage,
            Hazard hazard,
            Order needs,
            boolean direct,
            Stream.@Nullable Identity orderBy,
            List<String> sets)
            implements Step {
        @Override
        public Flow flow() {
            return Flow.ALL;
        }
    }

    /**
     * A {@code $lookup} or a {@code $unionWith}, whose options lack their pipeline.
     *
     * @param recheck where its {@code foreignField} has a partly readable parent
     */
    record Join(
            String name,
            BsonDocument options,
            Read read,
            Hazard hazard,
            @Nullable JoinRecheck recheck) implements Step {
        Join(String name, BsonDocument options, Read read, Hazard hazard) {
            this(name, options, read, hazard, null);
        }
    }

    /** A {@code $graphLookup}. It {@code searchesInPart} where its {@code connectToField} has a partly readable parent. */
    record Graph(
            BsonDocument options,
            BsonValue startWith,
            String as,
            @Nullable String depthField,
            boolean searchesInPart,
            Read read,
            Hazard hazard)
            implements Step {}

    record Facet(Map<String, List<Step>> branches, Hazard hazard) implements Step {
        @Override
        public Flow flow() {
            return Flow.ALL;
        }
    }
}

package dev.porthole.query;

import dev.porthole.command.Bson;
import dev.porthole.view.JoinRecheck;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** A checked stage, with what the planner must know of it. */
public sealed interface Stage {
    Hazard hazard();

    default Flow flow() {
        return Flow.EACH;
    }

    /** The filters among these stages that MongoDB could move, unknown to the planner, since no barrier holds them. */
    static List<BsonDocument> freeFilters(List<Stage> stages) {
        return conditions(stages)
                .filter(condition -> condition.hazard() == Hazard.NONE)
                .map(Condition::filter)
                .toList();
    }

    static Stream<Condition> conditions(List<Stage> stages) {
        return stages.stream().filter(Match.class::isInstance).flatMap(match -> ((Match) match).conditions().stream());
    }

    /** Why work must wait behind the barrier, from none to the worst. */
    public enum Hazard {
        /** It cannot throw or run away, and reads only whole, unmasked values. */
        NONE,
        /** On a stored document it could run away, or give another result than on a projected one. */
        SENSITIVE,
        /** It can fail, and quote the value that made it fail. */
        THROWS;

        public Hazard or(Hazard other) {
            return compareTo(other) >= 0 ? this : other;
        }

        public static Hazard of(List<? extends Stage> stages) {
            Hazard worst = NONE;
            for (Stage step : stages) {
                worst = worst.or(step.hazard());
            }
            return worst;
        }
    }

    /** What a step needs of the order of its input. */
    public enum Order {
        ANY,
        /** Any order that no hidden field decides. */
        BLIND,
        /** The same blind order on every run. */
        FIXED;

        public Order or(Order other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    /** What tells one row from another, and so can settle a tie in a sort. */
    public enum Identity {
        /** {@code _id} is unique and never an array. */
        ID,
        /** {@code _id} is unique, but may be an array, which a sort would judge by one element. */
        WRAPPED_ID,
        /** Nothing but the whole content. Rows that tie on it are the same to a caller. */
        CONTENT
    }

    public enum Flow {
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
    public record Condition(BsonDocument filter, Hazard hazard, boolean movable, boolean aheadOnly) {
        public Condition(BsonDocument filter, Hazard hazard, boolean movable) {
            this(filter, hazard, movable, false);
        }

        public static BsonDocument all(List<Condition> conditions) {
            return Bson.all(conditions.stream().map(Condition::filter).toList());
        }
    }

    record Match(List<Condition> conditions) implements Stage {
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

    record Sort(BsonDocument keys, Hazard hazard, boolean movable, Identity identity) implements Stage {
        @Override
        public Flow flow() {
            return Flow.ALL;
        }
    }

    /** A stage that is sent as it is. {@code sets} are its new fields that hold a set. */
    record Plain(BsonDocument stage, Flow flow, Hazard hazard, List<String> sets) implements Stage {
        public Plain(BsonDocument stage, Flow flow, Hazard hazard) {
            this(stage, flow, hazard, List.of());
        }

        public String name() {
            return stage.getFirstKey();
        }

        public BsonValue body() {
            return stage.get(name(), stage);
        }
    }

    /** A projection that only keeps paths, and so can be merged with the policy's. */
    record Keep(List<String> paths) implements Stage {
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
            @Nullable Identity orderBy,
            List<String> sets)
            implements Stage {
        public String name() {
            return stage.getFirstKey();
        }

        public BsonValue body() {
            return stage.get(name(), stage);
        }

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
            CollectionRead read,
            Hazard hazard,
            @Nullable JoinRecheck recheck) implements Stage {
        public Join(String name, BsonDocument options, CollectionRead read, Hazard hazard) {
            this(name, options, read, hazard, null);
        }
    }

    /** A {@code $graphLookup}.  */
    record Graph(
            BsonDocument options,
            BsonValue startWith,
            String as,
            @Nullable String depthField,

            CollectionRead read,
            Hazard hazard)
            implements Stage {}

    record Facet(Map<String, List<Stage>> branches, Hazard hazard) implements Stage {
        @Override
        public Flow flow() {
            return Flow.ALL;
        }
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import dev.porthole.command.Refusal;
import dev.porthole.policy.CollectionRules;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.QueryLimits;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the checks of one call share: the caller's view, and what the call has used so far. */
public final class CallCheck {
    private final Map<Namespace, CollectionRules> collections;
    private final Function<CollectionRules, StoredShape> shapes;
    private final Map<String, ?> claims;
    private final Leniency leniency;
    private final String database;
    private final List<CollectionRead> reads = new ArrayList<>();
    private int stages;
    private long effort;
    private int cases;
    private int widened;
    private boolean random;
    private boolean givesRowsFromNothing;
    private @Nullable Refusal adviceIfEmpty;

    public CallCheck(
            Map<Namespace, CollectionRules> collections,
            Function<CollectionRules, StoredShape> shapes,
            Map<String, ?> claims,
            Leniency leniency,
            String database) {
        this.collections = collections;
        this.shapes = shapes;
        this.claims = claims;
        this.leniency = leniency;
        this.database = database;
    }

    CollectionRead read(String collection, Location at) {
        CollectionRules rules = collections.get(new Namespace(database, collection));
        if (rules == null) {
            throw notExposed(collection, at);
        }
        CollectionRead read = new CollectionRead(shapes.apply(rules).view.bind(claims, false), at);
        reads.add(read);
        return read;
    }

    StoredShape stored(CollectionView view) {
        return shapes.apply(view.rules);
    }

    Leniency leniency() {
        return leniency;
    }

    private Refusal notExposed(String collection, Location at) {
        List<String> siblings = collections.keySet().stream()
                .filter(namespace -> namespace.database().equals(database))
                .map(Namespace::collection)
                .toList();
        if (!siblings.isEmpty()) {
            return new Refusal(
                    at,
                    "There is no collection " + quote(collection) + " in " + quote(database) + "."
                            + Names.suggest(collection, siblings) + " Collections: " + Names.list(siblings) + ".");
        }
        List<String> databases = collections.keySet().stream()
                .map(Namespace::database)
                .distinct()
                .toList();
        return new Refusal(
                "database",
                "There is no database " + quote(database) + "." + Names.suggest(database, databases) + " Databases: "
                        + Names.list(databases) + ".");
    }

    String database() {
        return database;
    }

    public List<CollectionRead> reads() {
        return reads;
    }

    void countStage(Location at) {
        if (++stages > QueryLimits.MAX_STAGES) {
            throw new Refusal(
                    at,
                    "A call may have at most " + QueryLimits.MAX_STAGES + " stages, nested ones included. Split it.");
        }
    }

    void spend(long amount, Location at) {
        effort += amount;
        if (effort > QueryLimits.MAX_EFFORT) {
            throw new Refusal(
                    at,
                    "The query has too many expressions or stages over values this large. Simplify it, or split it.");
        }
    }

    void countWidened(Location at) {
        if (++widened > QueryLimits.MAX_WIDENED) {
            throw new Refusal(
                    at,
                    "Expressions may compare with at most " + QueryLimits.MAX_WIDENED
                            + " plain dates, ids or fractions. Use"
                            + " $in, or write them as {\"$date\": ...}, {\"$oid\": ...} or {\"$numberDecimal\": ...}.");
        }
    }

    void countCases(int more, Location at) {
        cases += more;
        if (cases > QueryLimits.MAX_CASES) {
            throw new Refusal(
                    at,
                    "Too many plain dates, ids or fractions reach comparisons through computed values. Write them with"
                            + " their types, as {\"$date\": ...}, {\"$oid\": ...} or {\"$numberDecimal\": ...}.");
        }
    }

    void adviseIfEmpty(Refusal advice) {
        adviceIfEmpty = adviceIfEmpty == null ? advice : adviceIfEmpty;
    }

    void markRowsFromNothing() {
        givesRowsFromNothing = true;
    }

    /** Throws the advice at once where the answer would not be empty, whatever the filter matches. */
    @Nullable
    public Refusal adviceIfEmpty() {
        if (adviceIfEmpty != null && givesRowsFromNothing) {
            throw adviceIfEmpty;
        }
        return adviceIfEmpty;
    }

    void markRandom() {
        random = true;
    }

    public boolean isRandom() {
        return random;
    }
}

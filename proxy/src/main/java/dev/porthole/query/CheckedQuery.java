package dev.porthole.query;

import dev.porthole.command.Namespace;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call that passed the check, bound to one caller's view. */
public final class CheckedQuery {
    private final List<CollectionRead> reads;
    private final Tool tool;
    private final long skip;
    private final int limit;
    private final boolean repeatable;
    private final @Nullable Refusal adviceIfEmpty;
    private final Set<Namespace> namespaces = new LinkedHashSet<>();

    public CheckedQuery(
            Tool tool,
            List<CollectionRead> reads,
            long skip,
            int limit,
            boolean repeatable,
            @Nullable Refusal adviceIfEmpty) {
        this.tool = tool;
        this.reads = List.copyOf(reads);
        this.skip = skip;
        this.limit = limit;
        this.adviceIfEmpty = adviceIfEmpty;
        this.repeatable = repeatable;
        reads.forEach(read -> namespaces.add(read.view().namespace()));
    }

    public Tool tool() {
        return tool;
    }

    /** The first is that of the collection which the call names. */
    public List<CollectionRead> reads() {
        return reads;
    }

    public long skip() {
        return skip;
    }

    /** The most rows that the reply can hold. */
    public int limit() {
        return limit;
    }

    /** False where chance decides the rows, so that there is no next page. */
    public boolean isRepeatable() {
        return repeatable;
    }

    /** What to tell the caller if nothing is found, since a value of the query is then likely to be a mistake. */
    public @Nullable Refusal adviceIfEmpty() {
        return adviceIfEmpty;
    }

    public Set<Namespace> namespaces() {
        return namespaces;
    }

    /** The readable fields that the call names or returns, by collection. */
    public Map<Namespace, Set<String>> touched() {
        if (reads.size() == 1) {
            return Map.of(reads.get(0).view().namespace(), reads.get(0).fields());
        }
        Map<Namespace, Set<String>> touched = new LinkedHashMap<>();
        for (CollectionRead read : reads) {
            touched.computeIfAbsent(read.view().namespace(), namespace -> new LinkedHashSet<>())
                    .addAll(read.fields());
        }
        return Collections.unmodifiableMap(touched);
    }

    /** Whether an error from MongoDB could be a scope's own, and so quote a hidden value. */
    public boolean scopeMayThrow() {
        return reads.stream().anyMatch(read -> read.view().scopeMayThrow);
    }
}

package dev.porthole.promise;

import com.mongodb.MongoServerException;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.porthole.command.Tool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonValue;

/** Asks MongoDB itself, on a database that holds the visible data alone. */
record Mirror(MongoDatabase database, Query query, boolean optimised) {
    /**
     * Before each stage, it keeps MongoDB from moving that stage, where some versions go wrong, and from using the
     * slot-based engine, in which 8.0 can crash on a collated sort by nested arrays.
     */
    private static final BsonDocument AS_WRITTEN = BsonDocument.parse("{$_internalInhibitOptimization: {}}");

    Mirror(MongoDatabase database, Query query) {
        this(database, query, false);
    }

    /** All rows, before the window and the paging. */
    List<BsonValue> rows() {
        BsonDocument arguments = parse("{" + query.whole() + "}");
        BsonDocument filter = arguments.getDocument("filter", new BsonDocument());
        MongoCollection<BsonDocument> source = collection(query.view().name());
        return switch (query.tool()) {
            case COUNT -> List.of(new BsonInt64(source.countDocuments(filter)));
            case FIND ->
                source.find(filter)
                        .sort(arguments.getDocument("sort", null))
                        .projection(arguments.getDocument("projection", null))
                        .into(new ArrayList<>());
            // On a view, MongoDB puts a pipeline in the place of distinct, which differs over nested arrays.
            case DISTINCT ->
                (query.whole().matches(".*(_id|Properties).*") ? source : collection(World.backing(query.view())))
                        .distinct(arguments.getString("field").getValue(), filter, BsonValue.class)
                        .map(value -> value == null ? BsonNull.VALUE : value)
                        .into(new ArrayList<>());
            case AGGREGATE -> aggregate(arguments.getArray("pipeline"));
        };
    }

    boolean hasOtherRows(List<BsonValue> others) {
        return !canonical().of(rows()).stream()
                .sorted()
                .toList()
                .equals(canonical().of(others).stream().sorted().toList());
    }

    private Canonical canonical() {
        return query.picksAmongEqualTexts() ? Canonical.CASELESS : Canonical.MIRROR;
    }

    boolean findsAny() {
        try {
            List<BsonValue> rows = rows();
            return !rows.isEmpty() && !(query.tool() == Tool.COUNT && rows.equals(List.of(new BsonInt64(0))));
        } catch (MongoServerException e) {
            return false;
        }
    }

    /** Says how the answer is none of those that MongoDB may give. */
    Optional<String> contradict(List<BsonValue> all, Answer answer) {
        List<String> wanted = canonical().of(all);
        List<String> got = canonical().of(answer.rows());
        int from = query.window().skip() + query.skip();
        int end = Math.min(wanted.size(), query.window().skip() + query.window().limit());
        int size = Math.max(0, end - from);
        if (answer.complete() ? got.size() != size : got.size() >= size) {
            List<String> lost = new ArrayList<>(wanted);
            List<String> extra = got.stream().filter(row -> !lost.remove(row)).toList();
            return Optional.of(
                    got.size() + " rows where the mirror has " + size + "; extra: " + extra + "; lacking: " + lost);
        }
        List<?> ranks = ranks(wanted.size());
        List<Integer> unused =
                new ArrayList<>(IntStream.range(0, wanted.size()).boxed().toList());
        for (int i = 0; i < got.size(); i++) {
            Object rank = ranks.get(from + i);
            String row = got.get(i);
            Optional<Integer> match = unused.stream()
                    .filter(at -> ranks.get(at).equals(rank) && wanted.get(at).equals(row))
                    .findFirst();
            if (match.isEmpty()) {
                String likest = unused.stream()
                        .filter(at -> ranks.get(at).equals(rank))
                        .map(wanted::get)
                        .max(Comparator.comparingInt(other -> Difference.shared(row, other)))
                        .orElse("nothing");
                return Optional.of("row " + i + ", against the mirror's likest: " + Difference.between(row, likest));
            }
            unused.remove(match.get());
        }
        return Optional.empty();
    }

    /** Rows of equal rank may come in any order. */
    private List<?> ranks(int size) {
        if (query.ordered() || query.ranking().isEmpty()) {
            return IntStream.range(0, size)
                    .mapToObj(at -> query.ordered() ? at : 0)
                    .toList();
        }
        // Numbered and sorted again with the number falling, each run of ties comes back reversed.
        String last = query.ranking().get(query.ranking().size() - 1);
        String sort = last.startsWith("{$sortByCount") ? "{$sort: {count: -1}}" : last;
        String stages = String.join(", ", query.ranking())
                + ", {$group: {_id: null, rows: {$push: '$$ROOT'}}}, {$unwind: {path: '$rows', includeArrayIndex: 'at'}},"
                + " {$replaceWith: {$mergeObjects: ['$rows', {place: '$at'}]}}, "
                + sort.replace("}}", ", place: -1}}") + ", {$project: {place: 1}}";
        List<Long> ranks = new ArrayList<>();
        long endOfRun = 0;
        for (BsonValue row : aggregate(parse("{stages: [" + stages + "]}").getArray("stages"))) {
            endOfRun = Math.max(endOfRun, row.asDocument().getNumber("place").longValue());
            ranks.add(endOfRun);
        }
        return ranks;
    }

    private List<BsonValue> aggregate(List<BsonValue> stages) {
        return collection(query.view().name())
                .aggregate(stages.stream()
                        .flatMap(stage ->
                                optimised ? Stream.of(stage.asDocument()) : Stream.of(AS_WRITTEN, stage.asDocument()))
                        .toList())
                .into(new ArrayList<>());
    }

    private MongoCollection<BsonDocument> collection(String name) {
        return database.getCollection(name, BsonDocument.class);
    }

    private static BsonDocument parse(String text) {
        // Sorting by _id alone, MongoDB takes a short cut that compares a group's array key whole. Its manual, and its
        // sort by any two keys, go by the least or greatest element.
        return BsonDocument.parse(Query.meant(text).replaceAll("(\\$sort: \\{'_id': -?1)}", "$1, absent: 1}"));
    }
}

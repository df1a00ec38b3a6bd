package dev.porthole.demo.bench.loads;

/** Writes a question's two forms from its parts. A filter is given as conditions, without its braces. */
final class Questions {
    private Questions() {}

    static String scoped(BenchCollection collection, String filter) {
        return "{" + filter + ", " + collection.scope() + "}";
    }

    static Question findOne(BenchCollection collection) {
        String filter = "number: '@key'";
        return Question.of(
                "find",
                collection,
                "filter: {" + filter + "}, limit: 1",
                findCommand(collection, filter, collection.projection()) + ", limit: 1");
    }

    static Question find(BenchCollection collection, String filter, String sort, int limit) {
        String page = ", sort: " + sort + ", limit: " + limit;
        return Question.of(
                "find",
                collection,
                "filter: {" + filter + "}" + page,
                findCommand(collection, filter, collection.projection()) + page);
    }

    static Question findFields(BenchCollection collection, String filter, String projection, String sort, int limit) {
        String page = ", sort: " + sort + ", limit: " + limit;
        return Question.of(
                "find",
                collection,
                "filter: {" + filter + "}, projection: " + projection + page,
                findCommand(collection, filter, projection) + page);
    }

    private static String findCommand(BenchCollection collection, String filter, String projection) {
        return "find: '" + collection.title() + "', filter: " + scoped(collection, filter) + ", projection: "
                + projection + ", batchSize: 1000";
    }

    /** For stages that end by building their own rows, and so are safe as they stand. */
    static Question aggregate(BenchCollection collection, String filter, String stages) {
        return aggregate(collection, filter, stages, stages);
    }

    static Question aggregate(BenchCollection collection, String filter, String stages, String stagesByHand) {
        return Question.of(
                "aggregate",
                collection,
                "pipeline: [{$match: {" + filter + "}}, " + stages + "]",
                aggregateCommand(collection, filter, stagesByHand));
    }

    static String aggregateCommand(BenchCollection collection, String filter, String stages) {
        return "aggregate: '" + collection.title() + "', pipeline: [{$match: " + scoped(collection, filter) + "}, "
                + stages + "], cursor: {batchSize: 1000}";
    }
}

package dev.porthole.demo.bench.loads;

import static dev.porthole.demo.bench.loads.BenchCollection.ORDERS;
import static dev.porthole.demo.bench.loads.DataSet.any;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Questions whose very shape comes from the seed, so that a new seed gives ones that nobody has tuned to. */
final class DrawnQuestions {
    private static final int COUNT = 32;

    private final Random random;

    private DrawnQuestions(Random random) {
        this.random = random;
    }

    static List<Question> draw(long seed) {
        DrawnQuestions questions = new DrawnQuestions(new Random(seed));
        return IntStream.range(0, COUNT).mapToObj(n -> questions.question()).toList();
    }

    private Question question() {
        String filter = "customerCode: '@key', " + any(List.of("$and", "$or", "$or"), random) + ": [{" + condition()
                + "}, {" + condition() + "}]";
        String sort = "{" + any(List.of("placedAt", "number"), random) + ": " + any(List.of(1, -1), random) + "}";
        int limit = 1 + random.nextInt(50);
        return switch (random.nextInt(4)) {
            case 0 -> Questions.find(ORDERS, filter, sort, limit);
            case 1 -> Questions.findFields(ORDERS, filter, projection(), sort, limit);
            case 2 -> Questions.aggregate(ORDERS, filter, group());
            default ->
                Questions.aggregate(
                        ORDERS,
                        filter,
                        "{$sort: " + sort + "}, {$limit: " + limit + "}, {$project: {_id: 0, number: 1, result: "
                                + expression() + "}}");
        };
    }

    private String condition() {
        return switch (random.nextInt(7)) {
            case 0 -> "status: {$in: ['" + status() + "', '" + status() + "']}";
            case 1 -> "status: {$ne: '" + status() + "'}";
            case 2 -> "total: {$gte: {$numberDecimal: '" + random.nextInt(800) + ".50'}}";
            case 3 -> "placedAt: {$gte: {$date: '" + DataSet.placedAt(random.nextInt(40_000)) + "'}}";
            case 4 -> "'items.quantity': {$gt: " + random.nextInt(7) + "}";
            case 5 -> "status: {$regex: '^" + status().charAt(0) + "'}";
            default -> "topSku: {$lt: '" + DataSet.code("SKU", 100 + random.nextInt(DataSet.PRODUCTS)) + "'}";
        };
    }

    private String status() {
        return any(DataSet.STATUSES, random);
    }

    private String projection() {
        List<String> fields = new ArrayList<>(ORDERS.visible());
        Collections.shuffle(fields, random);
        return BenchCollection.projectionOf(fields.subList(0, 2 + random.nextInt(5)));
    }

    private String group() {
        String key = any(List.of("'$status'", "'$shipping.city'", "{$dayOfWeek: '$placedAt'}"), random);
        String result = any(
                List.of("{$sum: 1}", "{$sum: '$total'}", "{$max: '$placedAt'}", "{$sum: {$sum: '$items.quantity'}}"),
                random);
        return "{$group: {_id: " + key + ", result: " + result + "}}, {$sort: {_id: 1}}";
    }

    private String expression() {
        return any(
                List.of(
                        "{$toUpper: '$status'}",
                        "{$size: '$items.sku'}",
                        "{$multiply: ['$total', 2]}",
                        "{$dateToString: {date: '$placedAt', format: '%Y-%m-%d'}}",
                        "{$cond: ['$shipping.express', '$shipping.city', 'none']}"),
                random);
    }
}

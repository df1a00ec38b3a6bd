package dev.porthole.demo.bench.loads;

import static dev.porthole.demo.bench.loads.BenchCollection.ARCHIVE;
import static dev.porthole.demo.bench.loads.BenchCollection.CUSTOMERS;
import static dev.porthole.demo.bench.loads.BenchCollection.DEEP;
import static dev.porthole.demo.bench.loads.BenchCollection.ORDERS;
import static dev.porthole.demo.bench.loads.BenchCollection.PRODUCTS;
import static dev.porthole.demo.bench.loads.BenchCollection.QUOTES;
import static dev.porthole.demo.bench.loads.BenchCollection.WIDE;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Every load. A new load is a new row of {@link #all}. */
public final class Loads {
    private static final String OF_CUSTOMER = "customerCode: '@key'";
    private static final String NEWEST = "{placedAt: -1}";
    private static final String NEWEST_TEN = "{$sort: " + NEWEST + "}, {$limit: 10}, ";

    private final DataSet data;

    public Loads(DataSet data) {
        this.data = data;
    }

    public static List<String> names() {
        return new Loads(new DataSet(0, 0)).all().stream().map(Load::name).toList();
    }

    private List<Load> all() {
        String paid = OF_CUSTOMER + ", status: {$in: ['paid', 'shipped']}";
        return List.of(
                one(Load.ONE, ORDERS),
                page(Load.PAGE, ORDERS),
                perCustomer(
                        "count",
                        Question.of(
                                "count",
                                ORDERS,
                                "filter: {" + paid + "}",
                                "count: 'orders', query: " + Questions.scoped(ORDERS, paid))),
                perCustomer(
                        "distinct",
                        Question.of(
                                "distinct",
                                ORDERS,
                                "field: 'status', filter: {" + OF_CUSTOMER + "}",
                                "distinct: 'orders', key: 'status', query: " + Questions.scoped(ORDERS, OF_CUSTOMER))),
                perCustomer(
                        "group",
                        Questions.aggregate(
                                ORDERS,
                                OF_CUSTOMER,
                                "{$group: {_id: '$status', orders: {$sum: 1}, revenue: {$sum: '$total'}}}, {$sort: {_id: 1}}")),
                join(),
                scopedJoin(),
                masked(),
                one("claims", QUOTES),
                perCustomer(
                        Load.REFUSAL,
                        Question.ofPolicy("find", ORDERS, "filter: {" + OF_CUSTOMER + ", margin: {$gt: 5}}")),
                perCustomer(Load.DESCRIBE, Question.ofPolicy("describe", ORDERS, "")),
                batch("wide", WIDE),
                batch("deep", DEEP),
                new Load(
                        "drawn",
                        Set.of(ORDERS),
                        DrawnQuestions.draw(data.seed()),
                        random -> data.anyCustomer(ORDERS, random)),
                one("million-one", ARCHIVE),
                page("million-page", ARCHIVE));
    }

    public Load named(String name) {
        return all().stream()
                .filter(load -> load.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public Load filterOf(int conditions) {
        String filter = OF_CUSTOMER + ", $and: [" + repeat(conditions, n -> "{status: {$ne: 'state-" + n + "'}}") + "]";
        return perCustomer("filter of " + conditions, Questions.find(ORDERS, filter, NEWEST, 1));
    }

    public Load pipelineOf(int stages) {
        String start = "{$sort: " + NEWEST + "}, {$limit: 1}, {$project: {_id: 0, number: 1, step: {$literal: 0}}}, ";
        String steps = repeat(stages - 4, n -> "{$set: {step: {$add: ['$step', " + n + "]}}}");
        return perCustomer("pipeline of " + stages, Questions.aggregate(ORDERS, OF_CUSTOMER, start + steps));
    }

    public Load pageOf(int rows) {
        return load(
                "page of " + rows,
                ORDERS,
                Questions.find(ORDERS, "number: {$gte: '@key'}", "{number: 1}", rows),
                random -> DataSet.code("ORD", random.nextInt(data.size(ORDERS) - 2 * rows)));
    }

    /** A query that keeps one of MongoDB's threads busy until its deadline. */
    public static Question slowQuestion() {
        return Question.ofPolicy("aggregate", ORDERS, """
                pipeline: [{$group: {_id: null, sum: {$sum: {$reduce: {
                  input: {$range: [0, {$add: [20000, {$size: '$items'}]}]}, initialValue: 0, in: {$add: ['$$value', '$$this']}}}}}}]""");
    }

    private Load one(String name, BenchCollection collection) {
        return load(name, collection, Questions.findOne(collection), random -> data.anyNumber(collection, random));
    }

    private Load page(String name, BenchCollection collection) {
        return load(
                name,
                collection,
                Questions.find(collection, OF_CUSTOMER, NEWEST, 50),
                random -> data.anyCustomer(collection, random));
    }

    private Load perCustomer(String name, Question question) {
        return load(name, ORDERS, question, random -> data.anyCustomer(ORDERS, random));
    }

    /** The call names the joined fields that it wants, since mcp-mongodb would return the hidden ones too. */
    private Load join() {
        String lookup = NEWEST_TEN + "{$project: {_id: 0, number: 1, topSku: 1}},"
                + " {$lookup: {from: 'products', localField: 'topSku', foreignField: 'sku', as: 'product'";
        return joinLoad(
                "join",
                PRODUCTS,
                lookup + ", pipeline: [{$project: {_id: 0, name: 1, price: 1}}]}}",
                lookup + "}}, {$project: {number: 1, topSku: 1, product: {name: 1, price: 1}}}");
    }

    private Load scopedJoin() {
        String lookup = NEWEST_TEN
                + "{$lookup: {from: 'customers', localField: 'customerCode', foreignField: 'code', as: 'customer'";
        String scope = ", pipeline: [{$match: {" + CUSTOMERS.scope() + "}}]";
        String end = "}}, {$project: {_id: 0, number: 1, total: 1, 'customer.name': 1}}";
        return joinLoad("scoped-join", CUSTOMERS, lookup + end, lookup + scope + end);
    }

    private Load joinLoad(String name, BenchCollection other, String stages, String stagesByHand) {
        return new Load(
                name,
                Set.of(ORDERS, other),
                List.of(Questions.aggregate(ORDERS, OF_CUSTOMER, stages, stagesByHand)),
                random -> data.anyCustomer(ORDERS, random));
    }

    /** Without their tests, the hand-written masks would show a short card or an address with no @ whole. */
    private static Load masked() {
        String filter = "region: '@key'";
        String stages = """
                {$sort: {code: 1}}, {$limit: 20}, {$project: {_id: 0, code: 1, name: 1, region: 1,
                  email: {$cond: [{$eq: [{$type: '$email'}, 'string']},
                    {$cond: [{$gte: [{$indexOfBytes: ['$email', '@']}, 0]}, {$last: {$split: ['$email', '@']}}, null]}, null]},
                  card: {$cond: [{$eq: [{$type: '$card'}, 'string']}, {$cond: [{$gt: [{$strLenCP: '$card'}, 4]},
                    {$concat: ['****', {$substrCP: ['$card', {$subtract: [{$strLenCP: '$card'}, 4]}, 4]}]}, '****']}, '****']}}}""";
        Question question = Question.of(
                "find",
                CUSTOMERS,
                "filter: {" + filter + "}, sort: {code: 1}, limit: 20",
                Questions.aggregateCommand(CUSTOMERS, filter, stages));
        return load("masked", CUSTOMERS, question, random -> DataSet.code("REG", random.nextInt(DataSet.REGIONS)));
    }

    private static Load batch(String name, BenchCollection collection) {
        return load(
                name,
                collection,
                Questions.find(collection, "batch: '@key'", "{code: 1}", 10),
                random -> DataSet.code("BAT", random.nextInt(DataSet.BATCHES)));
    }

    private static Load load(String name, BenchCollection collection, Question question, Function<Random, String> key) {
        return new Load(name, Set.of(collection), List.of(question), key);
    }

    private static String repeat(int times, IntFunction<String> part) {
        return IntStream.range(0, times).mapToObj(part).collect(joining(", "));
    }
}

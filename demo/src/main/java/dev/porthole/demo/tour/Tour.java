package dev.porthole.demo.tour;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.mongo.Profiler;
import java.io.PrintStream;
import java.util.List;

/** Asks Porthole about the shop through a real MCP client, and shows each question's way there and back. */
public final class Tour {
    private record Stop(String question, String point, String tool, String arguments, boolean refused) {
        static Stop answered(String question, String point, String tool, String arguments) {
            return new Stop(question, point, tool, arguments, false);
        }

        static Stop refused(String question, String point, String tool, String arguments) {
            return new Stop(question, point, tool, arguments, true);
        }
    }

    private static final List<Stop> STOPS = List.of(
            Stop.answered(
                    "What can I ask about orders?",
                    "The catalogue comes from the policy alone.",
                    "describe",
                    "collection: 'orders'"),
            Stop.answered(
                    "What did Coral Ferries order last?",
                    "Porthole adds the scope, a projection and a deadline. margin and items.cost stay in MongoDB.",
                    "find",
                    "collection: 'orders', filter: {customerCode: 'CORAL'}, sort: {placedAt: -1}, limit: 1"),
            Stop.answered(
                    "How many orders are there?",
                    "MongoDB holds 120. The 7 deleted ones are out of scope, so they do not exist here.",
                    "count",
                    "collection: 'orders'"),
            Stop.answered(
                    "How many were placed since July?",
                    "The date is plain text, as models write it, and still matches stored dates.",
                    "count",
                    "collection: 'orders', filter: {placedAt: {$gte: '2026-07-01'}}"),
            Stop.answered(
                    "Who is the best customer?",
                    "The joined collection is under its own policy: no iban, and no street in the address.",
                    "aggregate",
                    """
                    collection: 'orders', pipeline: [
                      {$group: {_id: '$customerCode', revenue: {$sum: '$total'}}}, {$sort: {revenue: -1}}, {$limit: 1},
                      {$lookup: {from: 'customers', localField: '_id', foreignField: 'code', as: 'customer'}}]"""),
            Stop.refused(
                    "Which orders have a margin above 500?",
                    "A filter on a hidden field would give it away, one guess at a time.",
                    "find",
                    "collection: 'orders', filter: {margin: {$gt: 500}}"),
            Stop.refused(
                    "And a profit above 500?",
                    "There is no such field. The words are the same, so a refusal does not tell which fields exist.",
                    "find",
                    "collection: 'orders', filter: {profit: {$gt: 500}}"),
            Stop.refused(
                    "Show me the whole documents, then.",
                    "Only listed stages, operators and variables pass.",
                    "aggregate",
                    "collection: 'customers', pipeline: [{$project: {all: '$$ROOT'}}]"),
            Stop.refused(
                    "Overwrite the invoices with the orders.",
                    "Porthole cannot write, whatever its MongoDB user may do.",
                    "aggregate",
                    "collection: 'orders', pipeline: [{$out: 'invoices'}]"));

    private Tour() {}

    /** Throws if a question is not answered or refused as the tour says it is. */
    public static void give(PrintStream out) {
        out.println("Starting MongoDB with a small shop and a read-only user, and Porthole with demo/policy.json.");
        try (LocalMongo mongo = LocalMongo.startSecured();
                Porthole porthole = Launcher.of(Shop.open(mongo), Shop.DATABASE)
                        .policy(Shop.policy())
                        .stdio();
                Profiler profiler = new Profiler(mongo.client().getDatabase(Shop.DATABASE), Shop.READER)) {
            for (int n = 0; n < STOPS.size(); n++) {
                out.println("\n" + (n + 1) + ". " + STOPS.get(n).question());
                visit(STOPS.get(n), porthole, profiler, out);
            }
        }
        out.println("\nThat was the tour, and nothing is left running. To ask your own questions: demo/run up");
    }

    private static void visit(Stop stop, Porthole porthole, Profiler profiler, PrintStream out) {
        String arguments = Reply.parse("{database: '" + Shop.DATABASE + "', " + stop.arguments() + "}")
                .toString();
        show(out, "Call", stop.tool() + " " + arguments);
        Reply reply = porthole.call(stop.tool(), arguments);
        List<Profiler.Query> queries = profiler.newQueries();
        if (queries.isEmpty()) {
            show(out, "MongoDB got", "nothing");
        }
        queries.forEach(query ->
                show(out, "MongoDB got", Reply.parse(query.command().toJson()).toString()));
        show(out, reply.isError() ? "Refusal" : "Answer", reply.text());
        if (reply.isError() != stop.refused()) {
            throw new IllegalStateException(
                    "That is not the reply that the tour expects. Porthole's log:\n" + porthole.log());
        }
        out.println("   " + stop.point());
    }

    private static void show(PrintStream out, String label, String text) {
        out.printf("   %-12s %s%n", label, text);
    }
}

package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoCommandException;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;

/** The property fails once a safeguard is cut out of the guard's commands, which the test then sends by itself. */
class TeethTest {
    private static final int MOST_WORLDS = 12;

    private final Server server = Server.standalone();

    @Test
    void itHoldsWhenNothingIsTakenOut() {
        PromiseTest.assertKept(
                survey((stage, joined) -> false).run(1, Survey.QUERIES_PER_WORLD, Survey.QUERIES_PER_WORLD));
    }

    @Test
    void itFailsWithoutTheBarrier() {
        assertCaught(
                (stage, joined) ->
                        stage.isNumber("$limit") && stage.getNumber("$limit").longValue() >= 1L << 52,
                Judge.Fault.HIDDEN_TEXT,
                Judge.Fault.TWINS_DIFFER);
    }

    @Test
    void itFailsWithoutTheProjectionOfAJoin() {
        assertCaught((stage, joined) -> joined && stage.containsKey("$project"), Judge.Fault.HIDDEN_TEXT);
    }

    @Test
    void itFailsWithoutTheOrderById() {
        assertCaught(
                (stage, joined) -> stage.equals(BsonDocument.parse("{$sort: {_id: 1}}")), Judge.Fault.TWINS_DIFFER);
    }

    private void assertCaught(BiPredicate<BsonDocument, Boolean> cut, Judge.Fault... leaks) {
        Survey survey = survey(cut);
        for (int seed = 1; seed <= MOST_WORLDS && faults(survey).stream().noneMatch(List.of(leaks)::contains); seed++) {
            survey.visit(seed, Survey.QUERIES_PER_WORLD);
        }
        assertThat(faults(survey)).containsAnyOf(leaks);
    }

    private static List<Judge.Fault> faults(Survey survey) {
        return survey.failures.stream().map(Survey.Failure::fault).toList();
    }

    /** @param cut given a stage and whether it is in a join, tells whether to take it out */
    private Survey survey(BiPredicate<BsonDocument, Boolean> cut) {
        return new Survey(server, caller -> sending(caller, cut));
    }

    private BiFunction<Tool, String, Reply> sending(Caller caller, BiPredicate<BsonDocument, Boolean> cut) {
        return (tool, arguments) -> {
            BsonDocument command;
            try {
                command = caller.explain(tool, arguments).clone();
            } catch (Refusal refusal) {
                return caller.call(tool, arguments);
            }
            if (!command.containsKey("pipeline") || (tool != Tool.FIND && tool != Tool.AGGREGATE)) {
                return caller.call(tool, arguments);
            }
            command.getArray("pipeline").removeIf(stage -> cut.test(stage.asDocument(), false));
            cutInJoins(command.get("pipeline"), cut);
            return send(command, BsonDocument.parse(arguments));
        };
    }

    private static void cutInJoins(BsonValue value, BiPredicate<BsonDocument, Boolean> cut) {
        if (value.isArray()) {
            value.asArray().forEach(element -> cutInJoins(element, cut));
        } else if (value.isDocument()) {
            if (value.asDocument().isArray("pipeline")) {
                value.asDocument().getArray("pipeline").removeIf(stage -> cut.test(stage.asDocument(), true));
            }
            value.asDocument().values().forEach(child -> cutInJoins(child, cut));
        }
    }

    private Reply send(BsonDocument command, BsonDocument arguments) {
        int limit = arguments.getInt32("limit").getValue();
        command.remove("$db");
        command.put("cursor", new BsonDocument("batchSize", new BsonInt32(limit + 2)));
        BsonArray rows;
        try {
            rows = server.client()
                    .getDatabase(arguments.getString("database").getValue())
                    .runCommand(command, BsonDocument.class)
                    .getDocument("cursor")
                    .getArray("firstBatch");
        } catch (MongoCommandException e) {
            return new Reply(Reply.REJECTED, "error " + e.getErrorCode());
        }
        BsonDocument page = new BsonDocument("documents", new BsonArray(rows.subList(0, Math.min(limit, rows.size()))))
                .append("hasMore", BsonBoolean.valueOf(rows.size() > limit));
        if (rows.size() > limit) {
            page.put("nextSkip", new BsonInt32(arguments.getInt32("skip").getValue() + limit));
        }
        return new Reply(Reply.ANSWERED, page.toJson());
    }
}

package dev.porthole.query.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.mongodb.MongoCommandException;
import com.mongodb.client.MongoDatabase;
import dev.porthole.command.Deployment;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Refusal;
import dev.porthole.command.ServerError;
import dev.porthole.command.Tool;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.guard.Guard;
import dev.porthole.plan.Planner;
import dev.porthole.plan.ServerFacts;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import dev.porthole.query.CheckedQuery;
import dev.porthole.view.CleanErrorCodes;
import dev.porthole.view.ErrorWords;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** Misuses every operator on a real server. It is the evidence for the list of codes whose text may be passed on. */
class CleanErrorCodesIT {
    private static final int TRIES = Integer.getInteger("porthole.misuses", 8);

    private static final String POLICY = """
            {"version": 1, "databases": {"errors": {"collections": {"things": {
              "allowedFields": ["v", "n", "s", "d"], "filterableFields": ["v", "n", "s", "d"], "sortableFields": ["n", "s", "d"],
              "requiredFilter": {"tenant": "HIDDEN-a"}}}}}}""";

    private static final List<String> VALUES = List.of(
            "0",
            "1",
            "-1",
            "2.5",
            "1e300",
            "9223372036854775807",
            "'text'",
            "''",
            "'day'",
            "'approximate'",
            "'%Q'",
            "'('",
            "null",
            "true",
            "[]",
            "[1, 'x']",
            "[0.5]",
            "[[1]]",
            "[['k', 1, 2]]",
            "[{k: 1}]",
            "{k: 1}",
            "'int'",
            "'date'",
            "{$date: '2026-01-01T00:00:00Z'}",
            "{$numberDouble: 'NaN'}",
            "{$numberDouble: 'Infinity'}");

    private final Random random = new Random(1);
    private final Map<Integer, String> texts = new TreeMap<>();
    private final Guard guard = new Guard(new PageLimits(50, 200, 1 << 18));
    private final Role role = Proxy.readPolicy(POLICY.getBytes(UTF_8), Set.of("errors"))
            .roleFor(Map.of())
            .orElseThrow();
    private final MongoDatabase database = LocalMongo.shared().client().getDatabase("errors");

    @Test
    void theTextOfAMisusedOperatorHoldsNothingHiddenAndIsPassedOn() {
        String values = IntStream.range(0, VALUES.size())
                .mapToObj(i -> "f" + i + ": " + VALUES.get(i))
                .collect(Collectors.joining(", ", "{", "}"));
        database.drop();
        for (String owner : List.of("b", "a", "a")) {
            String row = "{v: %s, n: 1, s: 'x', d: {$date: 0}, tenant: 'HIDDEN-%s', note: 'HIDDEN', _id: 'HIDDEN%d'}";
            database.getCollection("things", BsonDocument.class)
                    .insertOne(BsonDocument.parse(row.formatted(values, owner, random.nextInt())));
        }

        for (int i = 0; i < TRIES; i++) {
            stages().forEach(this::run);
        }

        assertThat(texts).hasSizeGreaterThan(100);
        assertThat(texts.keySet().stream().filter(code -> !CleanErrorCodes.contains(code)))
                .as("codes to list, of which each release of MongoDB brings a few")
                .hasSizeLessThan(texts.size() / 4);
    }

    /** These go ahead of the barrier, where failing only if there is a document would tell that there is one. */
    @Test
    void anOperatorThatFoldsFailsWithOrWithoutDocuments() {
        MongoDatabase folding = LocalMongo.shared().client().getDatabase("folding");
        folding.createCollection("none");
        folding.getCollection("one").insertOne(new Document());
        int failures = 0;
        for (String name : new TreeSet<>(ExpressionGrammar.names())) {
            ExpressionGrammar.Operator operator = ExpressionGrammar.find(name);
            for (int i = 0; i < TRIES && operator.nature() == ExpressionGrammar.Nature.FOLDS; i++) {
                String expression = filled(call(name, operator.signature()), false);
                List<BsonDocument> pipeline =
                        List.of(BsonDocument.parse("{$match: {$expr: {$eq: ['$n', " + expression + "]}}}"));
                boolean fails = fails(
                        () -> folding.getCollection("one").aggregate(pipeline).first());
                failures += fails ? 1 : 0;
                assertThat(fails(() -> folding.getCollection("none")
                                .aggregate(pipeline)
                                .first()))
                        .as(expression)
                        .isEqualTo(fails);
            }
        }
        assertThat(failures).isGreaterThan(100);
    }

    private static boolean fails(Runnable query) {
        return catchThrowableOfType(MongoCommandException.class, query::run) != null;
    }

    private String filled(String template, boolean withFields) {
        StringBuilder filled = new StringBuilder();
        for (char c : template.toCharArray()) {
            int value = random.nextInt(VALUES.size());
            filled.append(
                    c != '?'
                            ? String.valueOf(c)
                            : withFields && random.nextBoolean() ? "'$v.f" + value + "'" : VALUES.get(value));
        }
        return filled.toString();
    }

    private List<String> stages() {
        List<String> stages = new ArrayList<>();
        for (String name : new TreeSet<>(ExpressionGrammar.names())) {
            // Inside $group another engine evaluates it, with codes of its own.
            stages.add(pick("{$project: {x: %s}}", "{$group: {_id: %s}}")
                    .formatted(call(name, ExpressionGrammar.find(name).signature())));
        }
        for (String name : new TreeSet<>(AccumulatorGrammar.names())) {
            String call = call(name, AccumulatorGrammar.find(name).signature());
            String window =
                    pick("{}", "{documents: [?, ?]}", "{range: [?, ?]}", "{range: [-1, 1], unit: ?}", "{documents: ?}");
            stages.add("{$group: {_id: 1, x: %s}}".formatted(call));
            stages.add("{$setWindowFields: {%s output: {x: %s%s}}}}"
                    .formatted(
                            pick(
                                    "",
                                    "sortBy: {n: 1},",
                                    "sortBy: {s: 1},",
                                    "sortBy: {d: 1},",
                                    "sortBy: {n: 1, s: 1},",
                                    "partitionBy: ?,"),
                            call.substring(0, call.length() - 1),
                            pick("", ", window: " + window)));
        }
        for (String name : "$gt $ne $in $all $type $mod $regex $bitsAllSet $size".split(" ")) {
            stages.add("{$match: {n: {%s: ?}}}".formatted(name));
        }
        stages.addAll(List.of(
                "{$match: {s: {$regex: 'a', $options: ?}}}",
                "{$match: {n: {$mod: [0, 1]}}}",
                "{$project: {x: {}}}",
                "{%s: {_id: {%s: ['$n', %s]}}}"
                        .formatted(pick("$project", "$group"), pick("$divide", "$mod"), pick("0", "0.0", "'$v.f0'")),
                "{$project: {x: {$substrCP: ['$s', -1, 1]}}}",
                "{$group: {_id: 1, x: {$percentile: {input: '$n', p: [50], method: 'approximate'}}}}",
                "{$setWindowFields: {sortBy: {d: 1}, output: {x: {$sum: 1, window: {range: [-1, 0]}}}}}",
                "{$setWindowFields: {output: {x: {$sum: 1, window: {documents: [-1, 0]}}}}}",
                "{$project: {x: {%s: ['$n', {$subtract: ['$n', 1]}]}}}".formatted(pick("$divide", "$mod")),
                "{$project: {x: {%s: [%s, '$d']}}}"
                        .formatted(pick("$add", "$subtract", "$multiply", "$divide"), pick("'$d'", "'$s'")),
                "{$project: {x: {$slice: [[1], 0, ?]}}}",
                "{$project: {x: {$range: [0, 2, ?]}}}",
                "{$project: {x: {$round: ['$n', ?]}}}",
                "{$project: {x: {$split: ['$s', ?]}}}",
                "{$project: {x: {$substrBytes: ['é', {$subtract: ['$n', %s]}, 1]}}}".formatted(pick("0", "1")),
                "{$project: {x: {$arrayToObject: [[[?, 1]]]}}}",
                "{$project: {x: {$dateFromString: {dateString: ?, timezone: 'UTC'}}}}",
                "{$project: {x: {$dateDiff: {startDate: '$d', endDate: ?, unit: ?}}}}",
                "{$project: {x: {$dateFromParts: {year: ?}}}}",
                "{$project: {x: {$dateToString: {date: '$d', format: '%s'}}}}".formatted(pick("%", "%e", "YYYY-%")),
                "{$match: {v: {$geoWithin: {$centerSphere: ?}}}}",
                "{$match: {v: {$geoIntersects: {$geometry: {type: 'Point', coordinates: ?}}}}}",
                "{$match: {$sampleRate: ?}}",
                "{$match: {$jsonSchema: {bsonType: ?, minimum: ?}}}",
                "{$project: {x: {$switch: {branches: [{case: ?, then: 1}]}}}}",
                "{$project: {x: {$sortArray: {input: ?, sortBy: 1}}}}",
                "{$project: {x: {$dateToString: {date: '$d', format: ?, timezone: ?}}}}",
                "{$project: {x: {$dateTrunc: {date: '$d', unit: 'week', binSize: ?, startOfWeek: ?}}}}",
                "{$project: {x: ?, 'x.y': '$n'}}",
                "{$project: {'x.y': '$n', x: '$n'}}",
                "{$addFields: {x: 1, 'x.y': 1}}",
                "{$unset: ['v', 'v.f1']}",
                "{$unset: []}",
                "{$count: '_id'}",
                "{$replaceWith: ?}",
                "{$redact: ?}",
                "{$unwind: {path: '$v', preserveNullAndEmptyArrays: ?}}",
                "{$facet: {a: [{$facet: {b: [{$limit: 1}]}}]}}",
                "{$facet: {}}",
                "{$bucket: {groupBy: ?, boundaries: [0, 2]}}",
                "{$bucket: {groupBy: '$n', boundaries: [?, ?], default: ?}}",
                "{$bucket: {groupBy: '$n', boundaries: [0, 2], default: ?}}",
                "{$bucket: {groupBy: '$n', boundaries: [1]}}",
                "{$bucketAuto: {groupBy: ?, buckets: 2, granularity: 'R5'}}",
                "{$bucketAuto: {groupBy: '$n', buckets: 2, granularity: ?}}",
                "{$densify: {field: 'n', range: {step: ?, bounds: ?}}}",
                "{$densify: {field: 'n', range: {step: 1, bounds: [?, ?]}}}",
                "{$densify: {field: '%s', range: {step: 1, %s bounds: 'full'}}}"
                        .formatted(pick("n", "s", "d"), pick("", "unit: 'day',", "unit: ?,")),
                "{$fill: {%s output: {%s: {method: %s}}}}"
                        .formatted(
                                pick("", "sortBy: {n: 1},", "sortBy: {s: 1},"), pick("n", "s"), pick("?", "'linear'")),
                "{$set: {a: [1], b: [2]}}, {$sort: {a: 1, b: 1}}"));
        return stages;
    }

    private String call(String name, Signature signature) {
        if (signature.takesNames() && (signature.most() < 0 || random.nextBoolean())) {
            List<String> options = new ArrayList<>(signature.required());
            signature.optional().stream()
                    .filter(option -> random.nextInt(3) == 0)
                    .forEach(options::add);
            return options.stream()
                    .map(option -> option + ": " + (option.equals("sortBy") ? "{n: 1}" : "?"))
                    .collect(Collectors.joining(", ", "{" + name + ": {", "}}"));
        }
        int count = Math.min(signature.most(), signature.least() + random.nextInt(3));
        String arguments = "?, ".repeat(count);
        return "{" + name + ": " + (count == 1 ? "?" : "[" + arguments + "]") + "}";
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void run(String template) {
        String wrapped =
                BsonDocument.parse("{p: [" + filled(template, true) + "]}").toJson();
        String pipeline = wrapped.substring(wrapped.indexOf('['), wrapped.length() - 1);
        CheckedQuery query;
        try {
            query = guard.check(
                    Tool.AGGREGATE,
                    Map.of("database", "errors", "collection", "things", "pipeline", pipeline),
                    role,
                    Map.of());
        } catch (Refusal refusedFirst) {
            return;
        }
        try {
            ServerFacts oldest = new ServerFacts(new Deployment(false, true, 13), Map.of(), 10_000);
            database.runCommand(Planner.optimised(query, oldest).body());
        } catch (MongoCommandException e) {
            ServerError error = new ServerError(e.getErrorCode(), e.getErrorCodeName(), e.getErrorMessage());
            assertThat(error.text()).as(pipeline).doesNotContain("HIDDEN", "tenant", "127.0.0.1");
            if (!ErrorWords.hasOwnWords(error.code())) {
                texts.put(error.code(), error.text());
            }
        }
    }
}

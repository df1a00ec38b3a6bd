package dev.porthole.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Deployment;
import dev.porthole.plan.GuardedCommand.Purpose;
import dev.porthole.query.CheckedQuery;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each rule makes of a plan, with no server. */
class PlannerTest {
    private static final Deployment SHARDED = new Deployment(true, true, 25);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            find products filter: {_id: 1}, projection: {sku: 1}       | filter {_id: {$eq: 1}} projection {sku: 1, _id: 1}
            find products filter: {sku: 'a'}, projection: {sku: 1}     | filter {sku: {$eq: a}} projection {sku: 1, _id: 1} hint {sku: 1}
            find products projection: {_id: 1}                         | filter {} sort {_id: 1} projection {_id: 1}
            find reviews                                               | filter {} projection {_id: 0, text: 1, stars: 1} hint {$natural: 1}
            find reviews sort: {stars: 1}                              | filter {} projection {_id: 0, text: 1, stars: 1} hint {stars: 1}
            find reviews projection: {stars: 1}                        | filter {__portholeAbsent: {$exists: false}} projection {_id: 0, stars: 1} hint {$natural: 1}
            find orders filter: {total: 1}, projection: {total: 1}     | filter {$and: [{tenant: a}, {total: {$eq: 1}}]} sort {_id: 1} projection {_id: 0, total: 1}
            count orders filter: {status: 'x'}                         | query {$and: [{tenant: a}, {status: {$eq: x}}]}
            aggregate reviews pipeline: [{$group: {_id: '$stars'}}]    | $group $addFields $sort $unset $limit
            aggregate orders pipeline: [{$project: {n: {$toInt: '$total'}}}] | $match $project $limit $project $limit hint {tenant: 1, status: 1}
            """)
    void aCallBecomesItsCheapestSafeCommand(String call, String command) {
        assertThat(outline(Planner.optimised(
                        ShopFixture.check(call),
                        ShopFixture.facts(ShopFixture.PRIMARY).picked(new BsonDocument()))))
                .isEqualTo(command);
    }

    @Test
    void theReferencePlanLetsNothingOfTheCallersMeetAStoredDocument() {
        GuardedCommand command = Planner.reference(
                ShopFixture.check("find orders filter: {status: 'x'}, sort: {at: 1}"),
                ShopFixture.facts(ShopFixture.PRIMARY));

        assertThat(outline(command))
                .isEqualTo("$match $sort $project $addFields $limit $match $addFields $sort $unset $limit");
        assertThat(command.body().getArray("pipeline").getFirst().toString()).doesNotContain("status");
    }

    @Test
    void onlyMongoDbPicksBetweenTwoIndexes() {
        CheckedQuery query = ShopFixture.check("find products filter: {sku: 'a', kind: 'b'}");
        ServerFacts facts = ShopFixture.facts(ShopFixture.PRIMARY);

        assertThat(Planner.optimised(query, facts).purpose()).isEqualTo(Purpose.PICK);
        assertThat(outline(Planner.optimised(query, facts.picked(BsonDocument.parse("{kind: 1}")))))
                .endsWith("hint {kind: 1}");
    }

    @Test
    void aScoutNarrowsASortToTheKeysOfItsPage() {
        CheckedQuery query =
                ShopFixture.check("find products sort: {kind: -1, sku: -1}, projection: {_id: 1}, limit: 2");
        ServerFacts facts = ShopFixture.facts(ShopFixture.PRIMARY);
        List<List<BsonValue>> keys = Stream.of("[9, 1]", "[8, 2]", "[8, 1]")
                .<List<BsonValue>>map(BsonArray::parse)
                .toList();

        assertThat(Planner.optimised(query, facts).purpose()).isEqualTo(Purpose.SCOUT);
        assertThat(text(Planner.optimised(query, facts.scouted(keys))
                        .body()
                        .getArray("pipeline")
                        .getFirst()))
                .startsWith("{$match: {$or: [{kind: {$in: [9]}}, {kind: {$eq: 8}, sku: {$in: [2, 1]}}]");
    }

    @Test
    void aRangeAcrossShardsIsOrderedByItsOwnKey() {
        GuardedCommand scout = Planner.optimised(
                ShopFixture.check("find reviews filter: {stars: {$gt: 1}}"), ShopFixture.facts(SHARDED));

        assertThat(scout.purpose()).isEqualTo(Purpose.SCOUT_OR_ANSWER);
        assertThat(outline(scout)).contains("sort {stars: 1}").doesNotContain("hint");
    }

    @Test
    void everyPageOfAHintedReadAsksTheSameMember() {
        List<Object> affinities = Stream.of("", ", skip: 50, limit: 7")
                .map(page -> Planner.optimised(
                                ShopFixture.check("find products filter: {sku: 'a'}" + page),
                                ShopFixture.facts(ShopFixture.PRIMARY))
                        .affinity())
                .toList();

        assertThat(affinities.getFirst()).isNotNull().hasSameHashCodeAs(affinities.getLast());
    }

    /** The options of a find or a count, or the stages of a pipeline. */
    private static String outline(GuardedCommand command) {
        BsonDocument body = command.body();
        return Stream.concat(
                        body.getArray("pipeline", new BsonArray()).stream()
                                .map(stage -> stage.asDocument().getFirstKey()),
                        Stream.of("query", "filter", "sort", "projection", "hint")
                                .filter(body::containsKey)
                                .map(option -> option + " " + text(body.get(option))))
                .collect(Collectors.joining(" "));
    }

    private static String text(BsonValue document) {
        return document.asDocument().toJson().replace("\"", "");
    }
}

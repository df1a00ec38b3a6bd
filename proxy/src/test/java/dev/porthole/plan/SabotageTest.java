package dev.porthole.plan;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.gate.GateRefusal;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** For each rule of the optimiser, the mistake that it could make. The gate must catch it. */
class SabotageTest {
    private static final String THROWING = "find orders filter: {$expr: {$toInt: '$status'}}";
    private static final String SORTED = "find orders sort: {at: 1}";

    static Stream<Arguments> theGateCatchesIt() {
        return Stream.of(
                sabotage(
                        "FiltersAhead moves a filter that throws",
                        THROWING,
                        "a hazard before the barrier",
                        plan -> plan.withFilters(Stage.conditions(plan.stages())
                                .map(Stage.Condition::filter)
                                .toList())),
                sabotage(
                        "FiltersAhead moves a range from MinKey",
                        "find orders filter: {total: {$gt: {$minKey: 1}}}",
                        "a filter that a scan may answer wrongly",
                        plan -> plan.withFilters(Stage.conditions(plan.stages())
                                .map(Stage.Condition::filter)
                                .toList())),
                sabotage(
                        "ValuesFromIndex groups by a masked field",
                        "distinct products field: 'price'",
                        "unreadable path",
                        plan -> plan.withProjected(null)
                                .withStages(List.of(new Stage.Group(
                                        BsonDocument.parse("{$group: {_id: '$price'}}"),
                                        Stage.Hazard.NONE,
                                        Stage.Order.ANY,
                                        true,
                                        null,
                                        List.of())))),
                sabotage(
                        "SortByScan scans an index with a hidden key",
                        "find orders sort: {total: 1}",
                        "a hint that may rank by a hidden key",
                        plan -> plan.withStages(List.of())
                                .withOrder(ScanOrder.hinted(BsonDocument.parse("{total: 1, margin: 1}")))),
                sabotage(
                        "PageScout answers with the scout's rows",
                        SORTED,
                        "an order that is not settled",
                        plan -> plan.sentFor(GuardedCommand.Purpose.ANSWER, null)
                                .withOrder(ScanOrder.sorted(BsonDocument.parse("{at: 1}")))),
                sabotage(
                        "SortAhead settles ties by a hidden name",
                        "find reviews",
                        "unreadable path",
                        plan -> plan.withOrder(ScanOrder.BY_ID)),
                sabotage(
                        "SortAhead hints a sort under a scope",
                        SORTED,
                        "a hint that may rank by a hidden key",
                        plan -> plan.withOrder(new ScanOrder(
                                BsonDocument.parse("{at: 1}"), BsonDocument.parse("{at: 1}"), false, false))),
                sabotage(
                        "UnseenOrder drops the order of a page",
                        "find orders",
                        "an order that is not settled",
                        plan -> plan.withOrder(ScanOrder.ANY)),
                sabotage(
                        "UnseenOrder drops the order of a join",
                        "aggregate products pipeline: [{$lookup: {from: 'orders', pipeline: [], as: 'o'}}]",
                        "an order that is not settled",
                        plan -> plan.site().isFirst() ? plan : plan.withOrder(ScanOrder.ANY)),
                sabotage(
                        "IndexOrder hints an index with a hidden key",
                        "find orders filter: {total: 1}",
                        "a hint that may rank by a hidden key",
                        plan -> plan.withOrder(ScanOrder.hinted(BsonDocument.parse("{total: 1, margin: 1}")))),
                sabotage(
                        "LateBarrier lets a filter join a hinted scan",
                        "aggregate orders pipeline: [{$unwind: '$total'}, {$match: {total: {$ne: 1}}}]",
                        "a filter that may join a hinted scan",
                        plan -> plan.withOrder(ScanOrder.hinted(BsonDocument.parse("{at: 1}")))
                                .withLateBarrier()),
                sabotage(
                        "LateBarrier drops the barrier",
                        THROWING,
                        "a hazard before the barrier",
                        plan -> plan.withOrder(ScanOrder.BY_ID)
                                .withLateBarrier()
                                .withStages(Stage.conditions(plan.stages())
                                        .<Stage>map(condition -> new Stage.Match(List.of(
                                                new Stage.Condition(condition.filter(), Stage.Hazard.NONE, false))))
                                        .toList())),
                sabotage(
                        "NarrowProjection keeps a hidden field",
                        "find orders",
                        "unreadable path",
                        plan -> plan.withProjected(Set.of("margin"))));
    }

    private static Arguments sabotage(String name, String call, String rule, UnaryOperator<ReadPlan> mistake) {
        return Arguments.of(Named.of(name, mistake), call, rule);
    }

    @ParameterizedTest
    @MethodSource
    void theGateCatchesIt(UnaryOperator<ReadPlan> mistake, String call, String rule) {
        CheckedQuery query = ShopFixture.check(call);
        ServerFacts facts = ShopFixture.facts(ShopFixture.PRIMARY)
                .picked(new BsonDocument())
                .scouted(List.of());
        List<UnaryOperator<ReadPlan>> rules = new ArrayList<>(Planner.RULES);
        rules.add(mistake);

        OfflineGate.verify(Planner.optimised(query, facts));
        assertThatThrownBy(() -> OfflineGate.verify(new Planner(query, facts, rules).command()))
                .isInstanceOf(GateRefusal.class)
                .hasMessageStartingWith(rule);
    }
}

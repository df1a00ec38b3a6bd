package dev.porthole.gate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.command.Namespace;
import dev.porthole.plan.ShopFixture;
import dev.porthole.wire.Frame;
import dev.porthole.wire.FrameGate;
import dev.porthole.wire.Messages;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames built by hand, as a broken guard might write them. */
class ReadRulesTest {
    private static final String SIMPLE = "collation: {locale: 'simple'}";
    private static final String FIND =
            "{find: 'orders', filter: {tenant: 'a'}, sort: {_id: 1}, projection: {_id: 0, total: 1, status: 1}, limit: 51, "
                    + SIMPLE + ", maxTimeMS: 1000, $db: 'shop'}";

    private static final Bounds.Reads BOUNDS = Bounds.Reads.of(
            Stream.of("orders", "products", "reviews")
                    .map(name -> ShopFixture.view(name).bind(Map.of(), false))
                    .toList(),
            ShopFixture::factsOf,
            ShopFixture.PRIMARY,
            51,
            1000);

    private final EmbeddedChannel connection = new EmbeddedChannel(new FrameGate(new LongAdder()));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{filter: {$and: [{tenant: 'a'}, {total: 5, items: {$elemMatch: {sku: 'P1'}}, 'card.brand': 'x'}]}}",
                "{sort: {total: -1, _id: 1}, skip: 50, allowDiskUse: true}",
                "{sort: null, hint: {$natural: 1}}",
                "{sort: null, hint: {tenant: 1, status: 1}}",
                "{sort: null, hint: {'items.sku': 1}, filter: {$and: [{tenant: 'a'}, {'items.sku': {$gt: 'A'}}]}}",
                "{filter: {$and: [{tenant: 'a'}, {$expr: {$lt: ['$total', {$toInt: '5'}]}, status: {$regex: '^op'}}]}}"
            })
    void aFindWithinItsBoundsPassesUnchanged(String change) {
        assertPasses(findWith(change));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {find: 'secrets'}                                                    | collection out of bounds
            {$db: 'admin'}                                                       | database out of bounds
            {maxTimeMS: null}                                                    | maxTimeMS missing
            {maxTimeMS: 0}                                                       | maxTimeMS out of bounds
            {maxTimeMS: 1001}                                                    | maxTimeMS out of bounds
            {limit: null}                                                        | limit missing
            {limit: 0}                                                           | limit out of bounds
            {limit: 52}                                                          | limit out of bounds
            {limit: 5.0}                                                         | not an integer
            {filter: null}                                                       | filter missing
            {filter: {}}                                                         | scope missing
            {filter: {tenant: 'b'}}                                              | scope missing
            {filter: {$or: [{tenant: 'a'}, {total: 5}]}}                         | scope missing
            {filter: {$and: [{total: 5}]}}                                       | scope missing
            {filter: {$and: [{tenant: 'a'}, {margin: 5}]}}                       | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$nor: [{items: {$size: 1}}]}]}}     | unreadable path
            {filter: {$and: [{tenant: 'a'}, {items: {$elemMatch: {cost: 1}}}]}}  | unreadable path
            {filter: {$and: [{tenant: 'a'}, {'items.0.sku': 'P1'}]}}             | unreadable path
            {filter: {$and: [{tenant: 'a'}, {'card.number': '1'}]}}              | unreadable path
            {filter: {$and: [{tenant: 'a'}, {'card.0.number': '1'}]}}            | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$expr: {$gt: ['$margin', 1]}}]}}    | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$expr: '$$ROOT.margin'}]}}          | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$expr: {$getField: 'margin'}}]}}    | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$jsonSchema: {required: ['x']}}]}}  | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$where: 'true'}]}}                  | forbidden operator
            {filter: {$and: [{tenant: 'a'}, {total: {$code: 'x'}}]}}             | JavaScript value
            {projection: null}                                                   | projection missing
            {projection: {}}                                                     | projection includes nothing
            {projection: {_id: 0}}                                               | projection includes nothing
            {projection: {total: 1}}                                             | projection leaves _id to its default
            {projection: {_id: 1}}                                               | unreadable path
            {projection: {_id: 0, margin: 0}}                                    | exclusion projection
            {projection: {_id: 0, items: 1}}                                     | unreadable path
            {projection: {_id: 0, total: '$margin'}}                             | not an integer
            {projection: {_id: 0, total: {$meta: 'indexKey'}}}                   | forbidden operator
            {projection: {_id: 0, card: 1}}                                      | a find cannot mask
            {sort: {margin: 1}}                                                  | unreadable path
            {sort: {'items.sku': 1, _id: 1}}                                     | unreadable path
            {filter: {$and: [{tenant: 'a'}, {$expr: {$toInt: '$total'}}]}}       | a hazard before the barrier
            {filter: {$and: [{tenant: 'a'}, {status: {$regex: '(a+)+$'}}]}}      | a hazard before the barrier
            {filter: {$and: [{tenant: 'a'}, {'items.sku': null}]}}               | a hazard before the barrier
            {filter: {$and: [{tenant: 'a'}, {total: {$gte: {$minKey: 1}}}]}}     | a filter that a scan may answer wrongly
            {projection: {_id: 0, status: 1}}                                    | a read that may take a missing field for null
            {sort: null}                                                         | an order that is not settled
            {sort: {total: 1}}                                                   | an order that is not settled
            {sort: null, hint: {total: 1, margin: 1}}                            | a hint that may rank by a hidden key
            {sort: null, hint: {status: 1, tenant: 1}}                           | a hint that may rank by a hidden key
            {sort: null, hint: {'items.sku': 1}}                                 | a hint that may rank by a hidden key
            {sort: {at: 1}, hint: {at: 1}}                                       | a hint that may rank by a hidden key
            {hint: 'total_1_margin_1'}                                           | not a document
            {find: 'reviews', filter: {}, projection: {_id: 0, text: 1}}         | unreadable path
            {collation: null}                                                    | another collation than the view was made for
            {collation: {locale: 'en', strength: 1}}                             | another collation than the view was made for
            {returnKey: true}                                                    | unknown option
            {tailable: true}                                                     | unknown option
            """)
    void aFindOutsideItsBoundsNeverReachesTheSocket(String change, String rule) {
        assertRefused(findWith(change), BOUNDS, rule);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "READ, LIMIT",
                "READ, BARRIER, {$match: {$expr: {$toInt: '$total'}}}, LIMIT",
                "UNSORTED, {$group: {_id: '$total'}}, {$sort: {_id: 1}}, LIMIT",
                "UNSORTED, {$addFields: {__portholeTie: '$$ROOT'}}, {$sort: {__portholeTie: 1}}, LIMIT",
                "READ, {$lookup: {from: 'orders', pipeline: [UNSORTED], as: 'o'}}, {$unwind: {path: '$o'}}, {$count: 'n'}, LIMIT",
                "SCOPE, {$sort: {_id: 1}}, {$group: {_id: '$total', n: {$sum: 1}}}, {$sort: {_id: 1}}, LIMIT",
                "SCOPE, {$count: 'n'}, LIMIT",
                "SCOPE, {$sort: {_id: 1}}, {$project: {_id: 0, card: 1}}, MASKS, LIMIT",
                "READ, {$facet: {a: [{$unionWith: {coll: 'orders', pipeline: [READ]}}]}}, LIMIT",
                "READ, {$lookup: {from: 'orders', localField: 'x', foreignField: 'total', pipeline: [READ], as: 'o'}}, LIMIT",
                "READ, BARRIER, GRAPH}}, {$project: {row: 1, 'found.price': 1}}, FOUND_MASKED, LIMIT"
            })
    void aPipelineWithinItsBoundsPassesUnchanged(String stages) {
        assertPasses(aggregate(stages));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            READ                                                                          | limit missing
            READ, LIMIT, {$unwind: '$items'}                                              | limit missing
            READ, {$limit: 52}                                                            | limit out of bounds
            {$project: {_id: 0, total: 1}}, SCOPE, LIMIT                                  | scope missing
            {$limit: 1000}, READ, LIMIT                                                   | a limit before the scope
            READ, {$match: {$expr: {$toInt: '$total'}}}, LIMIT                            | a hazard before the barrier
            READ, {$addFields: {n: {$size: '$items'}}}, LIMIT                             | a hazard before the barrier
            READ, {$match: {'items.0.sku': 'A'}}, LIMIT                                   | a hazard before the barrier
            READ, BARRIER, {$unionWith: {coll: 'orders', pipeline: [READ]}}, {$match: {$expr: {$toInt: '$total'}}}, LIMIT | a hazard before the barrier
            UNSORTED, LIMIT                                                               | an order that is not settled
            UNSORTED, {$group: {_id: 1, a: {$first: '$total'}}}, LIMIT                    | an order that is not settled
            UNSORTED, {$group: {_id: {$cond: ['$at', 1, 1.0]}}}, {$count: 'n'}, LIMIT     | an order that is not settled
            UNSORTED, {$sort: {_id: 1}}, LIMIT                                            | an order that is not settled
            READ, {$lookup: {from: 'orders', pipeline: [UNSORTED], as: 'o'}}, LIMIT       | an order that is not settled
            READ, {$unionWith: {coll: 'orders', pipeline: [UNSORTED]}}, LIMIT             | an order that is not settled
            SCOPE, LIMIT                                                                  | projection missing
            SCOPE, {$set: {total: '$margin'}}, {$project: {_id: 0, total: 1}}, LIMIT      | projection missing
            SCOPE, {$group: {_id: '$margin'}}, LIMIT                                      | unreadable path
            SCOPE, {$group: {_id: 1, a: {$push: '$$ROOT'}}}, LIMIT                        | unreadable path
            SCOPE, {$group: {_id: 1, a: {$top: {output: 1, sortBy: {margin: 1}}}}}, LIMIT | unreadable path
            SCOPE, {$project: {_id: 0, card: 1}}, LIMIT                                   | masks missing
            READ, {$out: 'copy'}, LIMIT                                                   | forbidden operator
            READ, {$facet: {a: [{$merge: 'copy'}]}}, LIMIT                                | forbidden operator
            READ, {$set: {a: {$function: {}}}}, LIMIT                                     | forbidden operator
            READ, {$collStats: {}}, LIMIT                                                 | unknown stage
            READ, {$skip: 1, $unionWith: 'secrets'}, LIMIT                                | not exactly one key
            READ, {$unionWith: 'products'}, LIMIT                                         | not a document
            READ, {$unionWith: {coll: 'secrets', pipeline: [READ]}}, LIMIT                | collection out of bounds
            READ, {$unionWith: {coll: 'orders', db: 'other', pipeline: [READ]}}, LIMIT    | unknown option
            READ, {$facet: {a: [{$unionWith: {coll: 'orders', pipeline: [SCOPE]}}]}}, LIMIT | projection missing
            READ, {$lookup: {from: 'products', localField: 'x', foreignField: 'sku', as: 'p'}}, LIMIT | pipeline missing
            READ, {$lookup: {from: 'orders', pipeline: [{$project: {_id: 0, total: 1}}], as: 'o'}}, LIMIT | scope missing
            READ, {$lookup: {from: 'orders', foreignField: 'margin', pipeline: [READ]}}, LIMIT | unreadable path
            READ, {$lookup: {from: 'orders', let: {CURRENT: {}}, pipeline: [READ]}}, LIMIT | system variable bound
            READ, {$graphLookup: {from: 'orders', as: 'found'}}, LIMIT                    | $graphLookup into a scoped collection
            READ, GRAPH}}, LIMIT                                                          | projection missing
            READ, GRAPH}}, {$project: {found: 1}}, LIMIT                                  | unreadable path
            READ, GRAPH}}, {$project: {'found.cost': 1}}, LIMIT                           | unreadable path
            READ, GRAPH}}, {$project: {_id: 0}}, LIMIT                                    | projection includes nothing
            READ, GRAPH}}, {$project: {'found.price': 1}}, LIMIT                          | masks missing
            READ, GRAPH, connectFromField: 'cost'}}, {$project: {'found.sku': 1}}, LIMIT  | unreadable path
            READ, GRAPH, restrictSearchWithMatch: {cost: 1}}}, {$project: {'found.sku': 1}}, LIMIT | unreadable path
            """)
    void aPipelineOutsideItsBoundsNeverReachesTheSocket(String stages, String rule) {
        assertRefused(aggregate(stages), BOUNDS, rule);
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert", "delete", "findAndModify", "mapReduce", "listIndexes"})
    void noOtherCommandPassesAsARead(String name) {
        assertRefused(frameOf("{" + name + ": 'orders', maxTimeMS: 1, $db: 'shop'}"), BOUNDS, "unknown command");
    }

    @Test
    void aCountWithinItsBoundsPassesUnchanged() {
        assertPasses(frameOf("{count: 'orders', query: {$and: [{tenant: 'a'}, {total: 5}]}, " + SIMPLE
                + ", maxTimeMS: 1, $db: 'shop'}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            count: 'secrets', query: {tenant: 'a'}, maxTimeMS: 1                      | collection out of bounds
            count: 'orders', maxTimeMS: 1                                             | query missing
            count: 'orders', query: {total: 5}, maxTimeMS: 1                          | scope missing
            count: 'orders', query: {$and: [{tenant: 'a'}, {margin: 5}]}, maxTimeMS: 1 | unreadable path
            count: 'products', query: {price: 5}, maxTimeMS: 1                        | unreadable path
            count: 'orders', query: {tenant: 'a'}, hint: {margin: 1}, maxTimeMS: 1    | unknown option
            count: 'orders', query: {tenant: 'a'}                                     | maxTimeMS missing
            """)
    void aCountOutsideItsBoundsNeverReachesTheSocket(String command, String rule) {
        assertRefused(frameOf("{" + command + ", " + SIMPLE + ", $db: 'shop'}"), BOUNDS, rule);
    }

    @Test
    void aSecondFilterThatWouldOverrideTheFirstIsRefused() {
        byte[] twice = new String(findWith("{filtre: {}}"), ISO_8859_1)
                .replace("filtre", "filter")
                .getBytes(ISO_8859_1);

        assertRefused(twice, BOUNDS, "duplicate key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {explain: {find: 'orders'}, verbosity: 'executionStats'}               | an explain that runs its query
            {explain: {delete: 'orders'}, verbosity: 'queryPlanner'}               | unknown command
            {explain: {find: 'orders', projection: {}}, verbosity: 'queryPlanner'} | unknown option
            {find: 'orders'}                                                       | unknown command
            """)
    void boundsForMetadataAllowNoDocuments(String command, String rule) {
        String whole = command.substring(0, command.length() - 1) + ", maxTimeMS: 1, $db: 'shop'}";

        assertRefused(frameOf(whole), new Bounds.Metadata("shop", 1000), rule);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {$sort: {at: 1}}, {$project: {_id: 0, card: 1}}, MASKS, LIMIT | a scout in another order
            {$sort: {total: 1}}, {$project: {_id: 0, card: 1}}, MASKS, {$skip: 1}, LIMIT | a scout that does more than filter
            {$sort: {total: 1}}, {$project: {_id: 0, card: 1}}, MASKS, {$addFields: {total: '$card.id'}}, LIMIT | a scout that does more than filter
            """)
    void aScoutGivesItsReaderTheRowsAsTheyWereSorted(String stages, String rule) {
        assertRefused(aggregate("SCOPE, " + stages), BOUNDS.scouting(List.of("total"), 51), rule);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            total     | key: 'status', query: {tenant: 'a'}    | a distinct that is no scout
            total     | key: 'total', query: {}                | scope missing
            margin    | key: 'margin', query: {tenant: 'a'}    | unreadable path
            items.sku | key: 'items.sku', query: {tenant: 'a'} | unreadable path
            """)
    void aDistinctListsOnlyAWholeFieldOfTheScope(String scouted, String options, String rule) {
        assertRefused(
                frameOf("{distinct: 'orders', " + options + ", " + SIMPLE + ", maxTimeMS: 1, $db: 'shop'}"),
                BOUNDS.scouting(List.of(scouted), 1),
                rule);
    }

    @Test
    void aSampleCannotJoin() {
        Bounds sample = new Bounds.Sample(new Namespace("shop", "orders"), 51, 1000);

        assertRefused(
                frameOf("{aggregate: 'orders', pipeline: [{$unionWith: 'secrets'}], maxTimeMS: 1, $db: 'shop'}"),
                sample,
                "unknown stage");
    }

    private void assertPasses(byte[] frame) {
        connection.writeOutbound(new Frame(frame, BOUNDS));

        assertThat(ByteBufUtil.getBytes(connection.<ByteBuf>readOutbound())).isEqualTo(frame);
    }

    private void assertRefused(byte[] frame, Bounds bounds, String rule) {
        assertThatThrownBy(() -> connection.writeOutbound(new Frame(frame, bounds)))
                .isInstanceOf(GateRefusal.class)
                .hasMessage(rule);
        assertThat(connection.outboundMessages()).isEmpty();
    }

    /** A null removes the key. */
    private static byte[] findWith(String change) {
        BsonDocument find = BsonDocument.parse(FIND);
        find.putAll(BsonDocument.parse(change));
        find.values().removeIf(value -> value.isNull());
        return Messages.message(0, find);
    }

    private static byte[] aggregate(String stages) {
        String spelt = stages.replace("READ", "SCOPE, {$sort: {_id: 1}}, {$project: {_id: 0, card: 1}}, MASKS")
                .replace("UNSORTED", "SCOPE, {$project: {_id: 0, card: 1}}, MASKS")
                .replace("BARRIER", "{$limit: 9007199254740992}")
                .replace("FOUND_MASKED", ShopFixture.view("products").graphMasks.toJson())
                .replace("MASKS", ShopFixture.view("orders").masks.toJson())
                .replace("SCOPE", "{$match: {tenant: 'a'}}")
                .replace("LIMIT", "{$limit: 51}")
                .replace(
                        "GRAPH",
                        "{$graphLookup: {from: 'products', startWith: '$x', connectToField: 'sku', as: 'found'");
        return frameOf("{aggregate: 'orders', pipeline: [" + spelt + "], cursor: {}, " + SIMPLE
                + ", maxTimeMS: 1000, $db: 'shop'}");
    }

    private static byte[] frameOf(String command) {
        return Messages.message(0, BsonDocument.parse(command));
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.DISTINCT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.open;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A scope hides a row wherever it cannot tell: of another type, or of text that only a collation makes equal. */
class ScopeTest extends SceneTestBase {
    private static final String BY_ORG = open("n") + ", requiredFilter: {tenant: {$claim: 'org'}}";

    /** The documents hold these values in turn, and are numbered from 1. */
    private void expose(String rules, String values) {
        List<BsonValue> stored = Notation.value("[" + values + "]").asArray();
        scene.expose(
                "c",
                open("n") + ", " + rules.replace("@", "{$claim: 'c'}"),
                stored.size(),
                i -> new BsonDocument("n", new BsonInt32(i + 1))
                        .append("f", stored.get(i))
                        .toJson());
    }

    private void collate(String collation) {
        scene.database().runCommand(BsonDocument.parse("{create: 'c', collation: " + collation + "}"));
    }

    private String seenBy(String claim) {
        return String.join(" ", scene.as("{c: " + claim + "}").rows(DISTINCT, "c", "field: 'n'"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {$expr: {$lte: ['$f', @]}}                          | '2'    | 1, 9, true, null           | 1 4
            {$expr: {$lte: ['$f', @]}}                          | 'high' | 1, 9, 'a'                  | 3
            {$expr: {$gte: ['$f', @]}}                          | 5      | 7, 1, '1', [9], {a: 1}     | 1
            {$expr: {$lte: [{$ifNull: ['$f', 0]}, @]}}          | '2'    | 1, 9, null                 | 1 3
            {$expr: {$lte: [{$add: ['$f', 1]}, @]}}             | '2'    | 1, 9                       | 1
            {$expr: {$lte: [{$cmp: ['$f', '2']}, 0]}}           | 0      | 1, 9                       | 1
            {$expr: {$lte: ['$f', '$$NOW']}}                    | 0      | {$date: 0}, '2999-01-01'   | 1
            {$expr: {$ne: ['$f', '$n']}}                        | 0      | 7, '2', 3                  | 1
            {$expr: {$cond: [{$gt: ['$f', @]}, false, true]}}   | '2'    | 1, 9, true                 | 1
            {f: {$lte: @}}                                      | '2'    | 1, 9, true                 | 1
            {f: {$not: {$gt: @}}}                               | '2'    | 1, 9, true, null, [1, [9]] | 1 4
            {f: {$not: {$gt: 2}}}                               | 0      | 1, 9, '9'                  | 1
            {f: {$not: {$regex: '^9'}}}                         | 0      | '1', '9', 9                | 1
            {f: {$nin: @}}                                      | ['9']  | 1, 9, '9', '1', true       | 1 4
            {f: {$nin: @}}                                      | []     | 1, 'a'                     | 1 2
            {f: {$ne: @}}                                       | 9      | 1, 9, '9', '09'            | 1
            {f: {$ne: {$claim: 'c', as: 'string'}}}             | '9'    | '1', 9, 1                  | 1
            {f: {$ne: '9'}}                                     | 0      | 1, 9, '9'                  | 1
            {f: {$ne: true}}                                    | 0      | false, 0, true, 1, 'true'  | 1 2
            {f: {$ne: 0.1}}                                     | 0      | 1, {$numberDecimal: '0.1'} | 1
            {f: {$exists: 'false'}}                             | 0      | 1                          | ``
            {f: {$elemMatch: {$gt: 0, $nin: @, $ne: 3}}}        | ['9']  | [1], [9], [3], [9, 2]      | 1 4
            {$expr: {$eq: [{$setIntersection: ['$f', @]}, []]}} | ['9']  | [1], [9], [true]           | 1
            {$expr: {$not: {$in: [@, ['guest', 'intern']]}}}    | 2      | 1                          | ``
            {f: {$not: {$bitsAnySet: 4}}}                       | 0      | 1, 4, '4'                  | 1
            {f: {$nin: [1.5, '2.5']}}                           | 0      | 1, '1.5', 2.5              | 1
            {f: {$elemMatch: {$type: 'string', $ne: @}}}        | 'x'    | ['a'], ['x'], [1]          | 1
            {f: {$elemMatch: {$gte: 1, $not: {$lt: 3}}}}        | 0      | [5], [2]                   | 1
            {f: {$elemMatch: {$gt: 1, $not: {$gte: 5, $lte: 7}}}} | 0    | [9], [6], [2]              | 1 3
            """)
    void noMismatchOfTypesAdmitsARow(String scope, String claim, String values, String seen) {
        expose("requiredFilter: " + scope, values);

        assertThat(seenBy(claim)).isEqualTo(seen);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            int     | {f: {$ne: '9'}}                             | 1, 9, '9', 'nine'                | 1
            int     | {f: {$nin: ['9', null]}}                    | 1, 9, null                       | 1
            int     | {$expr: {$lte: [{$ifNull: ['$f', 0]}, '2']}} | 1, 9                            | 1
            bool    | {f: {$ne: 'true'}}                          | false, true, 'yes', null         | 1 4
            string  | {f: {$ne: 9}}                               | '1', '9', 9                      | 1
            decimal | {f: {$not: {$gte: 0.1}}}                    | 0, {$numberDecimal: '0.1'}       | 1
            date    | {$expr: {$gte: ['$f', '1970-01-02']}}       | {$date: 99999999}, {$date: 0}    | 1
            date    | {f: {$in: [null, '']}}                      | null, '', {$date: 0}             | 1 2
            bool    | {f: {$in: [null, false, 0]}}                | false, 0, true                   | 1 2
            int     | {f: {$exists: true}, 'f.0': {$ne: '9'}}     | [1], [9], ['nine']               | 1
            int     | {$expr: {$eq: [{$indexOfArray: [['9'], '$f']}, -1]}} | 1, 9                    | 1
            int     | {$expr: {$eq: [{$max: ['$f', '2']}, 2]}}    | 1, 9                             | 1
            int     | {$expr: {$setEquals: [{$setDifference: ['$f', ['9']]}, '$f']}} | [1], [9]      | 1
            """)
    void aScopesOwnValueTakesTheDeclaredType(String type, String scope, String values, String seen) {
        expose("fieldTypes: {f: '" + type + "'}, requiredFilter: " + scope, values);

        assertThat(seenBy("0")).isEqualTo(seen);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {f: @}                                                      | 'ACME'        | 'ACME', 'acme', ['x', 'ACME']   | 1 3
            {f: @}                                                      | '007'         | '007', '7'                      | 1
            {f: @}                                                      | 'a.b\\\\E(ü'  | 'a.b\\\\E(ü', 'A.b\\\\E(ü'      | 1
            {f: {$in: @}}                                               | ['A', 'b', 3] | 'A', 'a', 'B', 'b', 3           | 1 4 5
            {f: {$all: @}}                                              | ['A', 'b']    | ['A', 'b'], ['A', 'B']          | 1
            {f: {$elemMatch: {$eq: @}}}                                 | 'A'           | ['A'], ['a']                    | 1
            {f: {$not: {$elemMatch: {$nin: @}}}}                        | ['A']         | ['A'], ['A', 'a']               | 1
            {$nor: [{f: {$ne: @}}]}                                     | 'A'           | 'A', 'a'                        | 1
            {f: {$gte: @, $lte: @}}                                     | 'A'           | 'A', 'a'                        | 1
            {f: {$not: {$gt: @}}}                                       | 'B'           | 'B', 'b', 'a'                   | 1 3
            {f: {$ne: @}}                                               | 'A'           | 'A', 'a', 'b'                   | 3
            {$expr: {$eq: ['$f', @]}}                                   | 'A'           | 'A', 'a'                        | 1
            {$expr: {$in: [@, '$f']}}                                   | 'A'           | ['A'], ['a']                    | 1
            {$expr: {$in: ['admin', @]}}                                | ['ADMIN']     | 1                               | ``
            {$expr: {$gt: [{$size: {$setIntersection: ['$f', @]}}, 0]}} | ['A', 'b']    | ['A', 'B', 5], ['a']            | 1
            {f: {$claim: 'c', collated: true}}                          | 'ACME'        | 'ACME', 'acme', 'other'         | 1 2
            {f: 'ACME'}                                                 | 0             | 'ACME', 'acme', 'other'         | 1 2
            {$expr: {$in: [@, ['admin', '7']]}}                         | 'ADMIN'       | 1                               | ``
            {$expr: {$in: [@, ['admin', '7']]}}                         | '7'           | 1                               | 1
            {$expr: {$setIsSubset: [@, ['admin']]}}                     | ['ADMIN']     | 1                               | ``
            {f: {$elemMatch: {$in: @, $regex: '^A'}}}                   | ['AB', 'b']   | ['AB'], ['Ab'], ['b']           | 1
            """)
    void aClaimGrantsOnlyTheRowsThatHoldItsBytes(String scope, String claim, String values, String seen) {
        collate("{locale: 'en', strength: 2, numericOrdering: true}");
        expose("requiredFilter: " + scope, values);

        assertThat(seenBy(claim)).isEqualTo(seen);
    }

    @Test
    void noMismatchOfTypesInsideADbRefAdmitsARow() {
        assumeTrue(server().version() >= 7, "older servers cannot test a DBRef's parts under $not");
        expose("requiredFilter: {f: {$not: {$elemMatch: {$id: '9'}}}}", "[], [{$ref: 'u', $id: 9}]");

        assertThat(seenBy("0")).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            int  | {f: {$lte: @}}   | 1, 9, '10'         | 1
            bool | {f: {$ne: true}} | false, true, 'yes' | 1
            int  | {f: @}           | 2                  | ``
            """)
    void aRolesTypeNarrowsTheCollectionsScope(String type, String scope, String values, String seen) {
        expose("requiredFilter: " + scope, values);
        scene.roles = "[{name: 'r', when: {}, databases: {%s: {collections: {c: {fieldTypes: {f: '%s'}}}}}}]"
                .formatted(scene.name, type);

        assertThat(seenBy("'2'")).isEqualTo(seen);
    }

    @Test
    void anObjectTakesTheTypesOfItsFields() {
        expose(
                "fieldTypes: {'f.level': 'int'}, requiredFilter: {'f.level': {$exists: true}, f: {$ne: {level: '9'}}}",
                "{level: 1}, {level: 9}");

        assertThat(seenBy("0")).isEqualTo("1");
    }

    @Test
    void theLongestListOfClaimsMatchesByBytes() {
        collate(View.COLLATION);
        expose("requiredFilter: {f: {$in: @}}", "'team-0', 'TEAM-1', 'team-9999'");

        assertThat(seenBy(IntStream.range(0, 10_000)
                        .mapToObj(i -> "'team-" + i + "'")
                        .collect(joining(", ", "[", "]"))))
                .isEqualTo("1 3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {f: @}                                                | 'ACME'   | 'acme'
            {f: {$elemMatch: {$eq: @}}}                           | ['ACME'] | ['acme']
            {$expr: {$eq: ['$f', @]}}                             | 'ACME'   | 'acme'
            {$expr: {$gte: ['$f', {$subtract: ['$$NOW', 1000]}]}} | {$date: '2999-01-01T00:00:00Z'} | {$date: 0}
            """)
    void aScopeKeepsItsIndexUnderACollation(String scope, String inside, String outside) {
        collate(View.COLLATION);
        expose("requiredFilter: " + scope, inside + ", " + outside + ", 0".repeat(300));
        scene.index("c", "{f: 1}").as("{c: 'ACME'}");

        List<BsonDocument> profile =
                scene.profile(() -> assertThat(scene.count("c", "{}")).isOne());

        assertThat(profile.stream()
                        .mapToInt(entry -> entry.getNumber("docsExamined", new BsonInt32(0))
                                .intValue())
                        .sum())
                .isBetween(1, 2);
    }

    @Test
    void withoutACollationAClaimCostsNoPattern() {
        scene.expose("c", BY_ORG, "{n: 1, tenant: 'acme'}").as("{org: 'acme'}");

        assertThat(scene.explain(FIND, "c", "").get("filter")).isEqualTo(BsonDocument.parse("{tenant: 'acme'}"));
    }
}

package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.command.Tool.DISTINCT;
import static dev.porthole.command.Tool.FIND;
import static dev.porthole.promise.Scene.expected;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Claims, roles and masks, by the rows that a caller gets. */
class CallerViewTest extends SceneTestBase {
    private static final String BY_CLAIM = open("n") + ", requiredFilter: {tenant: {$claim: 'org.id'}}";
    private static final String ID = "6a9d01000000000000000005";
    private static final String UUID = "0f8fad5b-d9cb-469f-a165-708677289512";

    private List<String> seenBy(String claims) {
        return scene.as(claims).rows(DISTINCT, "orders", "field: 'n'");
    }

    @Test
    void aClaimChoosesTheTenantWhateverTheTypeOfItsKey() {
        scene.expose(
                "orders",
                BY_CLAIM,
                "{n: 1, tenant: 'acme'}",
                "{n: 2, tenant: {$oid: '" + ID + "'}}",
                "{n: 3, tenant: {$uuid: '" + UUID + "'}}",
                "{n: 4}");

        assertThat(seenBy("{org: {id: 'acme'}}")).isEqualTo(expected("1"));
        assertThat(seenBy("{org: {id: '" + ID + "'}}")).isEqualTo(expected("2"));
        assertThat(seenBy("{org: {id: '" + UUID + "'}}")).isEqualTo(expected("3"));
    }

    @Test
    void aClaimIsNeverAFieldPath() {
        scene.expose(
                "orders",
                open("n") + ", requiredFilter: {$expr: {$eq: ['$tenant', {$claim: 'org'}]}}",
                "{n: 1, tenant: 'acme'}");

        assertThat(seenBy("{org: 'acme'}")).hasSize(1);
        assertThat(seenBy("{org: '$tenant'}")).isEmpty();
    }

    @Test
    void aMissingNullOrIllTypedClaimRefusesTheCallAlsoInAJoin() {
        scene.expose("orders", BY_CLAIM, "{n: 1}").expose("shops", open("n"), "{n: 1}");

        for (String claims : List.of("{}", "{org: {id: null}}", "{org: {id: {$ne: 1}}}", "{org: {id: ['a']}}")) {
            assertThat(scene.as(claims).call(FIND, "orders", "").status()).isEqualTo(Reply.REFUSED);
            assertThat(scene.call(AGGREGATE, "shops", "pipeline: [{$unionWith: 'orders'}]")
                            .status())
                    .isEqualTo(Reply.REFUSED);
        }
    }

    @Test
    void aRoleNarrowsCollectionsFieldsAndRowsAlsoInAJoin() {
        scene.expose(
                "orders", open("n", "total"), "{n: 1, total: 5, region: 'north'}", "{n: 2, total: 6, region: 'south'}");
        scene.expose("shops", open("n"), "{n: 1}");
        scene.roles = "[{name: 'admin', when: {groups: 'admins'}}, {name: 'local', when: {}, databases: {" + scene.name
                + ": {collections: {orders: {allowedFields: ['n'], requiredFilter: {region: {$in: {$claim: 'regions'}}}}}}}}]";

        assertThat(seenBy("{groups: ['admins'], regions: ['north']}")).hasSize(2);
        assertThat(scene.as("{regions: ['north']}").aggregate("orders", "{$unionWith: 'orders'}"))
                .isEqualTo(expected("{n: 1}", "{n: 1}"));
        assertThat(scene.call(AGGREGATE, "orders", "pipeline: [{$unionWith: 'shops'}]")
                        .status())
                .isEqualTo(Reply.REFUSED);
    }

    @Test
    void aMaskHidesWhateverTypeWasStored() {
        List<String> stored = List.of(
                "'sales@acme.example'",
                "'1234'",
                "4111000011112222",
                "{$date: '1999-12-31T23:59:59Z'}",
                "{a: 'x@y.example'}",
                "['a@b.example', ['c@d']]",
                "null");
        scene.expose(
                "people",
                open("n", "four", "domain", "year", "fixed")
                        + ", masks: {four: 'lastFour', domain: 'emailDomain', year: 'year', fixed: {constant: '$n'}}",
                stored.size() + 1,
                i -> i == stored.size()
                        ? "{n: 9}"
                        : "{n: " + i + ", four: X, domain: X, year: X, fixed: X}".replace("X", stored.get(i)));

        assertThat(scene.rows(FIND, "people", "sort: {n: 1}"))
                .isEqualTo(expected(
                        "{n: 0, four: '****mple', domain: 'acme.example', year: null, fixed: '$n'}",
                        "{n: 1, four: '****', domain: null, year: null, fixed: '$n'}",
                        "{n: 2, four: '****2222', domain: null, year: null, fixed: '$n'}",
                        "{n: 3, four: '****', domain: null, year: 1999, fixed: '$n'}",
                        "{n: 4, four: '****', domain: null, year: null, fixed: '$n'}",
                        "{n: 5, four: ['****mple', '****'], domain: ['b.example', null], year: [null, null], fixed: ['$n', '$n']}",
                        "{n: 6, four: null, domain: null, year: null, fixed: null}",
                        "{n: 9}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            lastFour    | '12345'                      | '****'
            lastFour    | 1234567                      | '****'
            lastFour    | '12345678'                   | '****5678'
            emailDomain | 'bo@x.test, HIDDEN 555-0100' | 'x.test'
            emailDomain | 'Bo <bo@mail.x.test> @HIDDEN' | 'mail.x.test'
            emailDomain | 'Write to bo@bücher.test.'   | 'bücher.test'
            emailDomain | 'bo@x.xn--p1ai/HIDDEN'       | 'x.xn--p1ai'
            emailDomain | 'bo@x.test-HIDDEN'           | null
            emailDomain | 'bo@x.test.5550100'          | null
            emailDomain | '"a@HIDDEN.name"@x.test'     | null
            emailDomain | '"a@HIDDEN.name".b@x.test'   | null
            emailDomain | 'a(b@HIDDEN.name c)@x.test'  | null
            emailDomain | '"Bo B" <bo@x.test>'         | 'x.test'
            emailDomain | 'bo@x.test/al@y.test'        | 'x.test'
            emailDomain | 'p@ssword'                   | null
            emailDomain | '@first.last'                | null
            """)
    void aMaskShowsAtMostHalfOfAValueAndOnlyADomain(String mask, String stored, String seen) {
        scene.expose("people", open("v") + ", masks: {v: '" + mask + "'}", "{v: " + stored + "}");

        assertThat(scene.rows(FIND, "people", "")).isEqualTo(expected("{v: " + seen + "}"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 40})
    void aMaskBeneathNestedArraysKeepsAllElse(int depth) {
        String nested = "{a: [7, [], " + "[".repeat(depth) + "{pin: X, n: 1}, null, [{n: 2}]" + "]".repeat(depth)
                + ", {pin: X}]}";
        scene.expose("people", open("a") + ", masks: {'a.pin': 'lastFour'}", nested.replace("X", "'HIDDEN'"));

        assertThat(scene.rows(FIND, "people", "")).isEqualTo(expected(nested.replace("X", "'****'")));
    }

    @Test
    void aNameThatEndsInASpaceIsAnotherField() {
        scene.expose("notes", open("note "), "{note: 'HIDDEN', 'note ': 'listed'}");

        assertThat(scene.rows(FIND, "notes", "")).isEqualTo(expected("{'note ': 'listed'}"));
        assertThat(scene.rows(DISTINCT, "notes", "field: 'note '")).isEqualTo(expected("'listed'"));
    }

    @Test
    void aNumberAsANameBesideAMaskCanBeRead() {
        scene.expose("people", open("a") + ", masks: {'a.pin': 'lastFour'}", "{a: {'0': 7, pin: 'HIDDEN'}}");

        assertThat(scene.aggregate("people", "{$group: {_id: '$a.0'}}")).isEqualTo(expected("{_id: 7}"));
        assertThat(scene.count("people", "{$expr: {$eq: ['$a.0', 7]}}")).isOne();
    }

    @Test
    void filtersSortsGroupsAndJoinsSeeOnlyTheMaskedValue() {
        scene.expose(
                "cards",
                open("n", "card") + ", masks: {card: 'lastFour'}",
                "{n: 1, card: '11119999'}",
                "{n: 2, card: '99990000'}",
                "{n: 3, card: '55550000'}");
        scene.index("cards", "{card: 1}").expose("guesses", open("card"), "{card: '11119999'}", "{card: '****9999'}");

        assertThat(scene.count("cards", "{card: {$regex: '^1'}}")).isZero();
        assertThat(scene.count("cards", "{card: '****0000'}")).isEqualTo(2);
        assertThat(scene.rows(FIND, "cards", "sort: {card: -1}, limit: 1, projection: {n: 1}"))
                .isEqualTo(expected("{n: 1}"));
        assertThat(scene.aggregate("cards", "{$sortByCount: '$card'}"))
                .isEqualTo(expected("{_id: '****0000', count: 2}", "{_id: '****9999', count: 1}"));
        assertThat(scene.aggregate(
                        "guesses",
                        "{$lookup: {from: 'cards', let: {c: '$card'}, as: 'hit', pipeline: [{$match: {$expr: {$eq: ['$card', '$$c']}}}]}}",
                        "{$unwind: '$hit'}",
                        "{$project: {card: 1}}"))
                .isEqualTo(expected("{card: '****9999'}"));
        assertThat(scene.call(
                                AGGREGATE,
                                "guesses",
                                "pipeline: [{$lookup: {from: 'cards', localField: 'card', foreignField: 'card', as: 'hit'}}]")
                        .status())
                .isEqualTo(Reply.REFUSED);
    }
}

package dev.porthole.policy;

import static dev.porthole.policy.Policies.ORDERS;
import static dev.porthole.policy.Policies.claims;
import static dev.porthole.policy.Policies.databases;
import static dev.porthole.policy.Policies.mistakes;
import static dev.porthole.policy.Policies.parse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.FieldType;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoleTest {
    private static String withRoles(String roles) {
        return "{'version': 1, 'roles': [" + roles + "], " + databases("""
                'allowedFields': ['total', 'address', 'card', 'owner'], 'filterableFields': ['total', 'address'],
                'masks': {'card': 'lastFour', 'owner.email': 'emailDomain'}, 'requireIndex': true,
                'fieldTypes': {'total': 'decimal', 'address.city': 'string'}, 'requiredFilter': {'tenant': 'acme'}
                """) + "}";
    }

    private static String narrowedBy(String orders) {
        return withRoles("{'name': 'r', 'when': {}, " + databases(orders) + "}");
    }

    private static CollectionRules view(String orders) {
        return parse(narrowedBy(orders)).roles().get(0).collections().get(ORDERS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'groups': ['sales', 'audit'], 'mfa': true}    | both
            {'groups': ['sales', 'audit'], 'mfa': 'true'}  | either
            {'groups': 'audit'}                            | either
            {'groups': 'audit team'}                       |
            {'scope': 'openid orders:read'}                | scoped
            {'realm': {'level': 3.0}}                      | level
            {'realm': {'level': '3'}}                      |
            {'org': 'acme'}                                | member
            {'org': null}                                  |
            {'org': []}                                    |
            """)
    void aCallerGetsTheFirstRoleThatMatches(String claims, String role) {
        Policy policy = parse(withRoles("""
                {'name': 'both', 'when': {'groups': {'$all': ['audit', 'sales']}, 'mfa': true}},
                {'name': 'either', 'when': {'groups': ['audit', 'sales']}},
                {'name': 'scoped', 'when': {'scope': 'orders:read'}},
                {'name': 'level', 'when': {'realm.level': {'$in': [3]}}},
                {'name': 'member', 'when': {'org': {'$exists': true}}}"""));

        assertThat(policy.roleFor(claims(claims)).map(Role::name).orElse(null)).isEqualTo(role);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'_claim_names': {'groups': 'src1'}}                       | groups
            {'_claim_names': {'groups': 'src1'}, 'groups': ['staff']}  | groups
            {'_claim_names': {'groups': 'src1'}, 'admin': true}        | groups
            {'_claim_names': {'email': 'src1', 'realm': 'src2'}}       | realm.roles
            {'_claim_names': {'https://example.com/org': 'src1'}}      | https://example.com/org.id
            {'_claim_names': ['email']}                                | admin
            {'hasgroups': true}                                        | groups
            {'hasgroups': 'true'}                                      | groups
            {'hasgroups': false}                                       |
            {'_claim_names': {}}                                       |
            {'_claim_names': {'group': 'src1', 'roles': 'src1'}}       |
            """)
    void aCallerGetsNoRoleWhereATestedClaimIsLeftOut(String claims, String leftOut) {
        Policy policy = parse(withRoles(
                """
                {'name': 'admin', 'when': {'admin': true}},
                {'name': 'narrow', 'when': {'groups': 'contractors', 'realm.roles': 'guest'}},
                {'name': 'scoped', 'when': {'tenant': true}, %s},
                {'name': 'wide', 'when': {}}
                """.formatted(databases("'requiredFilter': {'org': {'$claim': 'https://example.com/org.id'}}"))));

        assertThat(policy.claimLeftOut(claims(claims)).orElse(null)).isEqualTo(leftOut);
        assertThat(policy.roleFor(claims(claims)).map(Role::name).orElse(null))
                .isEqualTo(leftOut == null ? "wide" : null);
    }

    @Test
    void aScopeTestsItsClaimsInEveryRoleThatInheritsItAndWithoutRoles() {
        String scoped = databases("'allowedFields': ['a'], 'requiredFilter': {'team': {'$in': {'$claim': 'groups'}}}");
        String narrowing = "'roles': [{'name': 'r', 'when': {}, " + databases("'requiredFilter': {'a': 1}") + "}], ";

        for (String roles : List.of("", narrowing)) {
            Policy policy = parse("{'version': 1, " + roles + scoped + "}");

            assertThat(policy.roleFor(claims("{'hasgroups': true, 'groups': ['a']}")))
                    .isEmpty();
            assertThat(policy.roleFor(claims("{'_claim_names': {'roles': 'src1'}}")))
                    .isPresent();
        }
    }

    @Test
    void aRoleInheritsOnlyWhatItCanStillRead() {
        CollectionRules rules = view("'allowedFields': ['address.city', 'card'], 'requiredFilter': {'tenant': 'b'}");

        assertThat(rules.readable()).containsExactly("address.city", "card");
        assertThat(rules.filterable()).containsExactly("address.city");
        assertThat(rules.masks()).isEqualTo(Map.of("card", new Mask.LastFour()));
        assertThat(rules.fieldTypes()).isEqualTo(Map.of("address.city", FieldType.STRING));
        assertThat(rules.requireIndex()).isTrue();
        assertThat(rules.scope().bind(Map.of(), true))
                .isEqualTo(BsonDocument.parse("{$and: [{tenant: 'acme'}, {tenant: 'b'}]}"));
    }

    @Test
    void aConstantOverAParentHidesAllBeneathIt() {
        CollectionRules rules = view("'masks': {'owner': {'constant': null}, 'address': {'constant': '-'}}");

        assertThat(rules.masks()).containsOnlyKeys("card", "owner", "address");
        assertThat(rules.fieldTypes()).containsOnlyKeys("total");
    }

    @Test
    void aRoleSeesTheCollectionsThatItListsAndHasItsOwnLimits() {
        Policy policy = parse(withRoles("""
                {'name': 'none', 'when': {'a': 1}, 'databases': {}, 'limits': {'callsPerMinute': 5}},
                {'name': 'all', 'when': {}}"""));

        assertThat(policy.roles().get(0).collections()).isEmpty();
        assertThat(policy.roles().get(0).callsPerMinute()).hasValue(5);
        assertThat(policy.roles().get(0).rowsPerHour()).isEmpty();
        assertThat(policy.roles().get(1).collections()).containsOnlyKeys(ORDERS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'allowedFields': ['margin']                     | can only narrow
            'allowedFields': ['card.number']                | "card" is masked
            'sortableFields': ['total']                     | is not in sortableFields
            'filterableFields': ['card']                    | is not in filterableFields
            'requireIndex': false                           | can only narrow
            'masks': {'card': 'emailDomain'}                | cannot change a mask
            'masks': {'card.number': 'lastFour'}            | cannot change a mask
            'masks': {'owner': 'lastFour'}                  | cannot change a mask
            'masks': {'card': null}                         | Unknown mask
            'fieldTypes': {'total': 'double'}               | has the type decimal
            """)
    void aRoleCannotWiden(String orders, String mistake) {
        assertThat(mistakes(narrowedBy(orders)))
                .singleElement()
                .asString()
                .startsWith("roles[0].")
                .contains(mistake);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'name': 'b'}                                                  | roles[1].when: This key is required
            {'name': 'a', 'when': {}}                                      | Another role has the name "a"
            {'name': 'b', 'when': {'g': 'x', 'mfa': true}}                 | No caller can get this role
            {'name': 'b', 'when': {'g': []}}                               | List at least one value
            {'name': 'b', 'when': {'g': {'$all': []}}}                     | List at least one value
            {'name': 'b', 'when': {'g': {}}}                               | Expected a value
            {'name': 'b', 'when': {'g': null}}                             | but found null
            {'name': 'b', 'when': {'g': {'$ne': 'x'}}}                     | Unknown operator
            {'name': 'b', 'when': {'g': {'$exists': false}}}               | Only true is allowed
            {'name': 'b', 'when': {'realm': {'roles': 'x'}}}               | "realm.roles"
            {'name': 'b', 'when': {}, 'limits': {'rowsPerHour': 0}}        | a whole number from 1
            {'name': 'b', 'when': {}, 'databases': {'shop': {'collections': {'order': {}}}}} | Did you mean "shop.orders"?
            """)
    void aFaultyRoleIsAMistake(String role, String mistake) {
        assertThat(mistakes(withRoles("{'name': 'a', 'when': {'g': ['x', 'y']}}, " + role)))
                .singleElement()
                .asString()
                .contains(mistake);
    }
}

package dev.porthole.policy;

import static dev.porthole.policy.Policies.claims;
import static dev.porthole.policy.Policies.mistakes;
import static dev.porthole.policy.Policies.orders;
import static dev.porthole.policy.Policies.withOrders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoCollection;
import dev.porthole.command.Refusal;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.scope.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClaimTest {
    private static final String HEX = "65f1c0de9b1e8a3d4c5b6a79";
    private static final String UUID = "3b241101-e2bb-4255-8caf-4136c566a962";

    private static MongoCollection<BsonDocument> stored;

    @BeforeAll
    static void storeOneDocumentForEachKindOfTenant() {
        stored = LocalMongo.shared().client().getDatabase("claims").getCollection("orders", BsonDocument.class);
        stored.drop();
        stored.insertMany(
                BsonArray.parse(expand("""
                        [{_id: 1, t: 'acme', acl: [{team: 'red'}]}, {_id: 2, t: 'zenith'}, {_id: 3, t: '$t'}, {_id: 4, t: 7},
                         {_id: 5, t: {$oid: 'HEX'}, id: {$oid: 'HEX'}}, {_id: 6, t: {$uuid: 'UUID'}}, {_id: 7}]""")).stream().map(BsonValue::asDocument).toList());
    }

    private static String expand(String text) {
        return text.replace("HEX", HEX).replace("UUID", UUID).replace("@", "{'$claim': 'c'}");
    }

    private static String collection(String filter) {
        return "'allowedFields': ['id'], 'fieldTypes': {'id': 'objectId'}, 'requiredFilter': " + expand(filter);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'t': @}                                       | {'c': 'acme'}                       | 1
            {'t': @}                                       | {'c': 7}                            | 4
            {'t': @}                                       | {'c': '7'}                          | ``
            {'t': @}                                       | {'c': '.*'}                         | ``
            {'t': @}                                       | {'c': 'HEX'}                        | 5
            {'t': @}                                       | {'c': {'$oid': 'HEX'}}              | 5
            {'t': {'$eq': @}}                              | {'c': 'UUID'}                       | 6
            {'t': {'$ne': @}}                              | {'c': 'HEX'}                        | 1 2 3 7
            {'t': {'$not': {'$eq': @}}}                    | {'c': 'HEX'}                        | 1 2 3 7
            {'t': {'$claim': 'c', 'as': 'string'}}         | {'c': 'HEX'}                        | ``
            {'t': {'$lte': {'$claim': 'c', 'as': 'int'}}}  | {'c': '10'}                         | 4
            {'id': @}                                      | {'c': 'HEX'}                        | 5
            {'id': {'$ne': 'HEX'}}                         | {}                                  | 1 2 3 4 6 7
            {'t': {'$in': @}}                              | {'c': ['acme', 'UUID']}             | 1 6
            {'t': {'$in': @}}                              | {'c': 'acme'}                       | 1
            {'t': {'$in': @}}                              | {'c': []}                           | ``
            {'t': {'$in': ['zenith', @]}}                  | {'c': ['acme', 7]}                  | 1 2 4
            {'$or': [{'t': @}, {'t': 7}], '_id': {'$gt': 1}} | {'c': 'acme'}                     | 4
            {'acl': {'$elemMatch': {'team': @}}}           | {'c': 'red'}                        | 1
            {'$expr': {'$eq': ['$t', @]}}                  | {'c': '$t'}                         | 3
            {'$expr': {'$ne': [@, '$t']}}                  | {'c': 'HEX'}                        | 1 2 3 7
            {'$expr': {'$in': ['$t', @]}}                  | {'c': ['$t', 'acme']}               | 1 3
            {'t': {'$claim': 'org.id'}}                    | {'org': {'id': 'acme'}}             | 1
            {'t': {'$claim': 'kubernetes.io.namespace'}}   | {'kubernetes.io': {'namespace': 7}} | 4
            {'t': {'$claim': 'https://example.com/org'}}   | {'https://example.com/org': 'acme'} | 1
            """)
    void aClaimSelectsTheDocumentsThatHoldItsValue(String filter, String claims, String ids) {
        BsonDocument scope = orders(collection(filter)).scope().bind(claims(expand(claims)), true);

        List<String> found = stored.find(scope)
                .sort(BsonDocument.parse("{_id: 1}"))
                .map(document -> String.valueOf(document.getInt32("_id").getValue()))
                .into(new ArrayList<>());

        assertThat(String.join(" ", found)).isEqualTo(ids);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'secret': @}                             | {}
            {'secret': @}                             | {'c': null}
            {'secret': @}                             | {'c': ' '}
            {'secret': @}                             | {'c': true}
            {'secret': @}                             | {'c': ['acme']}
            {'secret': @}                             | {'c': {'$ne': null}}
            {'secret': @}                             | {'c': {'$oid': 'HEX', '$ne': 1}}
            {'secret': @}                             | {'c': {'$regularExpression': {'pattern': '.'}}}
            {'secret': @}                             | {'c': '\\ud83d'}
            {'secret': {'$nin': @}}                   | {}
            {'secret': {'$in': @}}                    | {'c': ['acme', null]}
            {'secret': {'$in': @}}                    | {'c': [['acme']]}
            {'id': @}                                 | {'c': 'acme'}
            {'secret': {'$claim': 'c', 'as': 'long'}} | {'c': '007'}
            {'secret': {'$claim': 'a.b'}}             | {'a.b': 'zenith', 'a': {'b': 'acme'}}
            """)
    void aMissingOrIllTypedClaimRefusesWithoutShowingTheScope(String filter, String claims) {
        Scope scope = orders(collection(filter)).scope();

        assertThatThrownBy(() -> scope.bind(claims(expand(claims)), true))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("lacks a claim")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            int    | {'f': {'$ne': 'nine'}}                                   | f.$ne
            int    | {'f': {'$nin': [1, true, 'x']}}                          | f.$nin[2]
            int    | {'f': {'$not': {'$regex': '^9'}}}                        | f.$not.$regex
            int    | {'f': {'$lte': {'$claim': 'c', 'as': 'string'}}}         | f.$lte.as
            string | {'f': {'$gt': 9}}                                        | f.$gt
            date   | {'$nor': [{'f': {'$lt': 'last week'}}]}                  | $nor[0].f.$lt
            date   | {'$expr': {'$gte': [{'$ifNull': ['$f', null]}, 'today']}} | $expr.$gte[1]
            """)
    void aValueThatContradictsTheDeclaredTypeIsAMistakeAtItsPath(String type, String filter, String path) {
        assertThat(mistakes(withOrders(
                        "'allowedFields': ['f'], 'fieldTypes': {'f': '" + type + "'}, 'requiredFilter': " + filter)))
                .singleElement()
                .asString()
                .startsWith("requiredFilter." + path + ": ")
                .contains(type);
    }

    @Test
    void aRoleCannotDeclareATypeThatTheScopeAboveItContradicts() {
        String ceiling = Policies.databases("'allowedFields': ['f'], 'requiredFilter': {'f': {'$ne': 'nine'}}");
        String role = "{'name': 'r', 'when': {}, " + Policies.databases("'fieldTypes': {'f': 'int'}") + "}";

        assertThat(mistakes("{'version': 1, " + ceiling + ", 'roles': [" + role + "]}"))
                .singleElement()
                .asString()
                .contains("fieldTypes", "contradicts");
    }

    @Test
    void anOperatorThatMongoDbWouldTakeAsADbRefsIdIsAMistake() {
        assertThat(mistakes(withOrders(collection("{'$nor': [{'links': {'$elemMatch': {'$id': {'$in': [1]}}}}]}"))))
                .singleElement()
                .asString()
                .contains("\"links.$id\"");
    }

    @Test
    void tooManyComparisonsThatFeedAComputationAreAMistake() {
        String sum = String.join(", ", Collections.nCopies(6, "{'$toInt': {'$gt': ['$t', @]}}"));

        assertThat(mistakes(withOrders(collection("{'$expr': {'$add': [" + sum + "]}}"))))
                .singleElement()
                .asString()
                .contains("more than 5 comparisons");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "@",
                "{'$or': @}",
                "{'$or': [@]}",
                "{'t': {'$regex': @}}",
                "{'t': {'$not': @}}",
                "{'t': {'$elemMatch': @}}",
                "{'t': {'$exists': @}}",
                "{'t': {'nested': @}}",
                "{'$expr': @}",
                "{'$expr': {'$regexMatch': {'input': '$t', 'regex': @}}}",
                "{'$expr': {'$eq': [{'$getField': @}, 1]}}",
                "{'$expr': {'$eq': ['$t', {'$literal': @}]}}",
                "{'t': {'$claim': ''}}",
                "{'t': {'$claims': 'c'}}",
                "{'t': {'$claim': 'c', '$ne': 1}}",
                "{'t': {'$claim': 'c', 'as': 'object'}}",
                "{'t': {'$claim': 'c', 'collated': 'yes'}}"
            })
    void aClaimAnywhereButInAComparisonIsAMistake(String filter) {
        assertThat(mistakes(withOrders(collection(filter))))
                .singleElement()
                .asString()
                .startsWith("requiredFilter")
                .contains("claim");
    }
}

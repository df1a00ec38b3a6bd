package dev.porthole.policy;

import static dev.porthole.policy.Policies.ORDERS;
import static dev.porthole.policy.Policies.mistakes;
import static dev.porthole.policy.Policies.orders;
import static dev.porthole.policy.Policies.parse;
import static dev.porthole.policy.Policies.withOrders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.FieldType;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
    @Test
    void repeatedAndOverlappingFieldsAreAcceptedAsMcpMongodbDoes() {
        CollectionRules rules = orders("'allowedFields': ['a.b', 'n', 'a', 'n', '2024'], 'sortableFields': ['a.b']");

        assertThat(rules.readable()).containsExactly("n", "a", "2024");
        assertThat(rules.sortable()).containsExactly("a.b");
        assertThat(rules.filterable()).isEmpty();
        assertThat(rules.scope().isEmpty()).isTrue();
    }

    @Test
    void aSpaceIsPartOfAPathAndAMaskMustMeanIt() {
        assertThat(orders("'allowedFields': ['note ', 'a', 'a.b '], 'masks': {'a.b ': 'year'}")
                        .readable())
                .containsExactly("note ", "a");
        assertThat(mistakes(withOrders("'allowedFields': ['a'], 'masks': {'a.b ': 'year'}")))
                .singleElement()
                .asString()
                .contains("ends with a space");
    }

    @Test
    void commentsTrailingCommasAndAByteOrderMarkChangeOnlyTheHash() {
        Policy plain = parse(withOrders("'allowedFields': ['prénom']"));
        Policy saved = parse("\uFEFF// é\r\n" + withOrders("/* b */ 'allowedFields': ['prénom',], # c\r\n"));

        assertThat(saved.ceiling().collections().get(ORDERS).readable()).containsExactly("prénom");
        assertThat(saved.hash()).hasSize(64).isNotEqualTo(plain.hash());
    }

    @Test
    void everyMistakeIsReportedAtOnce() {
        assertThat(mistakes("""
                {'version': 2, 'databases': {'shp': {'collections': {}}, 'shop': {'collections': {'orders': {
                  'allowedFields': ['status'], 'sortableFields': ['staus'],
                  'requiredFilter': {'tenant': 'a', 'tenant': 'b', 'at': {'$date': 'soon'}, 'id': {'$oid': 1}},
                  'requiredFiltr': {}}}}}}"""))
                .extracting(mistake -> mistake.substring(0, mistake.indexOf(':')))
                .containsExactlyInAnyOrder(
                        "version",
                        "databases.shp",
                        "sortableFields[0]",
                        "requiredFilter.tenant",
                        "requiredFilter.at",
                        "requiredFilter.id",
                        "requiredFiltr");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'requiredFilters': {}                          | requiredFilters: Unknown key. Did you mean "requiredFilter"?
            'requiredFilter': null                         | requiredFilter: Expected an object, but found null.
            'requiredFilter': [{'t': 1}]                   | requiredFilter: Expected an object, but found a list.
            'requiredFilter': {'$date': 1}                 | requiredFilter.$date: Expected a field or an operator
            'allowedFields': ['status']                    | allowedFields: This key appears twice
            'filterableFields': 'status'                   | filterableFields: Expected a list, but found a string.
            'filterableFields': ['Status']                 | filterableFields[0]: "Status" is not in allowedFields. Did you mean "status"?
            'filterableFields': ['address']                | filterableFields[0]: Only a part of "address" is in allowedFields.
            'sortableFields': ['status.0']                 | cannot name an array position
            'sortableFields': ['status[]']                 | cannot name an array position
            'sortableFields': ['status.*']                 | There are no wildcards.
            'sortableFields': ['$status']                  | can start with "$"
            'sortableFields': ['status..a']                | have an empty part
            'fieldTypes': {'status': 'ObjectID'}           | Did you mean "objectId"?
            'fieldTypes': {'staus': 'string'}              | fieldTypes.staus: This field is in neither
            'masks': {'status': 'lastfour'}                | Unknown mask. Did you mean "lastFour"?
            'masks': {'secret': 'year'}                    | masks.secret: "secret" is not in allowedFields.
            'masks': {'status': {'constant': {'a': 1}}}    | masks.status.constant: Expected a string
            'masks': {'status': 'year', 'status.a': 'year'} | already replaces this field
            'requireIndex': 'yes'                          | requireIndex: Expected true or false
            'description': 'a' 'b'                         | (file): This is not valid JSON.
            """)
    void aMistakeNamesItsPlaceAndItsFix(String member, String mistake) {
        assertThat(mistakes(withOrders("'allowedFields': ['status', 'address.city'], " + member)))
                .singleElement()
                .asString()
                .contains(mistake);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                             | The text is empty
            []                                             | (file): Expected an object, but found a list.
            {'databases': {}}                              | version: This key is required
            {'version': 1}                                 | databases: This key is required
            {'version': 1, 'databases': {'shop': {}}}      | databases.shop.collections: This key is required
            {'version': 1, 'databases': {}, 'roles': []}   | roles: List at least one role.
            """)
    void anIncompleteFileIsAMistake(String text, String mistake) {
        assertThat(mistakes(text)).singleElement().asString().contains(mistake);
    }

    @Test
    void aCollectionMustExposeAField() {
        assertThat(mistakes(withOrders("'sortableFields': ['a']")))
                .singleElement()
                .asString()
                .contains("required");
        assertThat(mistakes(withOrders("'allowedFields': []")))
                .singleElement()
                .asString()
                .contains("at least one");
    }

    @Test
    void theTypeOfAHiddenScopeKeyStaysOutOfTheRules() {
        CollectionRules rules = orders("""
                'allowedFields': ['at'], 'requiredFilter': {'tenant': 'acme'},
                'fieldTypes': {'at': 'date', 'tenant': 'string'}""");

        assertThat(rules.fieldTypes()).isEqualTo(Map.of("at", FieldType.DATE));
        assertThat(rules.toString()).doesNotContain("tenant", "acme");
    }

    @Test
    void fourHundredCollectionsKeepTheOrderOfTheFile() {
        String collections = IntStream.range(0, 400)
                .mapToObj(i -> "'c" + i + "': {'allowedFields': ['a']}")
                .collect(Collectors.joining(","));

        Policy policy = parse("{'version': 1, 'databases': {'shop': {'collections': {" + collections + "}}}}");

        assertThat(policy.roleFor(Map.of()).orElseThrow().collections().keySet())
                .extracting(namespace -> namespace.collection())
                .isEqualTo(IntStream.range(0, 400).mapToObj(i -> "c" + i).toList());
    }
}

package dev.porthole.scope;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Location;
import java.util.Map;
import org.bson.BsonDocument;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {a: CLAIM}                                              | false
            {$nor: [{a: CLAIM}]}                                    | true
            {$nor: [{b: CLAIM}], a: CLAIM}                          | false
            {a: {$not: {$eq: CLAIM}}}                               | true
            {a: {$not: {$elemMatch: {$eq: CLAIM}}}}                 | true
            {$nor: [{a: {$not: {$eq: CLAIM}}}]}                     | false
            {$expr: {$not: [{$eq: ['$a', CLAIM]}]}}                 | true
            {$expr: {$cond: [{$not: [{$eq: ['$a', CLAIM]}]}, 1, 0]}} | true
            """)
    void aConditionKnowsWhetherItStandsBeneathANegation(String filter, boolean negated) {
        BsonDocument written = BsonDocument.parse(filter.replace("CLAIM", "{$claim: 'c'}"));

        assertThat(RequiredFilter.read(written, Map.of(), Location.of("requiredFilter"))
                        .conditions())
                .filteredOn(condition -> condition.path().equals("a") && condition.claim() != null)
                .extracting(Scope.Condition::negated)
                .containsExactly(negated);
    }
}

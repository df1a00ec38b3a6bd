package dev.porthole.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.client.Reply;
import dev.porthole.ejson.Json;
import dev.porthole.policy.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class DescribeTest {
    private static final Role THREE = Policies.role(3, 2);

    @ParameterizedTest
    @ValueSource(ints = {350, 1000, 4096, 262_144})
    void pagesKeepToTheBudgetAndHoldEachCollectionOnce(int budget) {
        Role role = Policies.role(400, 20);
        List<String> names = new ArrayList<>();
        JsonNode page = Reply.parse("{hasMore: true, nextSkip: 0}");
        while (page.path("hasMore").asBoolean()) {
            page = describe("{skip: " + page.path("nextSkip") + "}", role, budget);
            names.addAll(page.findValuesAsString("collection"));
        }

        assertThat(names)
                .isEqualTo(IntStream.range(0, 400).mapToObj(i -> "año" + i).toList());
    }

    @Test
    void aCollectionWiderThanTheBudgetIsCutAndSaysSo() {
        JsonNode page = describe("{}", Policies.role(1, 500), 1000);

        assertThat(page.at("/collections/0/readableFields").size()).isBetween(30, 100);
        assertThat(page.path("truncated").asBoolean()).isTrue();
        assertThat(page.path("note").asString()).contains("cut short");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{skip: '1'}",
                "{skip: 1.0}",
                "{skip: {$numberLong: '1'}, collection: 'null'}",
                "{skip: 1, database: ' shop '}",
                "{skip: 1, database: null, collection: ''}"
            })
    void argumentsAsModelsWriteThemGiveTheCleanFormsResult(String arguments) {
        assertThat(describe(arguments, THREE, 4096).findValuesAsString("collection"))
                .containsExactly("año1", "año2");
    }

    @Test
    void aSkipPastTheEndIsAnEmptyPage() {
        assertThat(describe("{skip: 5000000000}", THREE, 4096))
                .isEqualTo(Reply.parse("{collections: [], returned: 0, hasMore: false}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    {skip: -1}          | skip       | whole number
                    {skip: 1.5}         | skip       | whole number
                    {skip: {a: 1}}      | skip       | whole number
                    {colection: "año1"} | colection  | "collection"?
                    {database: 7}       | database   | string
                    {database: "shpo"}  | database   | "shop"?
                    {collection: "x"}   | collection | not exposed
                    """)
    void aBadArgumentIsRefusedWithItsPathAndTheFix(String arguments, String path, String words) {
        assertThatThrownBy(() -> describe(arguments, THREE, 4096))
                .hasFieldOrPropertyWithValue("path", path)
                .hasMessageContaining(words);
    }

    private static JsonNode describe(String arguments, Role role, int budget) {
        Object tree = Json.parse(Reply.parse(arguments).toString());
        byte[] page = Describe.answer(JsonTrees.members(tree), role, budget).json();
        assertThat(page.length).isLessThanOrEqualTo(budget);
        return Reply.parse(new String(page, UTF_8));
    }
}

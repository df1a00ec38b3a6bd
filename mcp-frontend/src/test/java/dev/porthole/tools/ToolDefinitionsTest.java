package dev.porthole.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.PageLimits;
import dev.porthole.demo.client.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ToolDefinitionsTest {
    @ParameterizedTest
    @CsvSource({"4, 'readable: field0, field1'", "60, shop.año59", "400, There are 400 collections. Call describe"})
    void aDescriptionSaysTheMostThatFits(int collections, String words) {
        assertThat(tools(collections).at("/0/description").asString()).contains(words);
    }

    @Test
    void noDescriptionIsLongerThanClientsShow() {
        for (int collections = 1; collections < 200; collections++) {
            assertThat(tools(collections))
                    .allMatch(tool -> tool.path("description").asString().length() <= 2000);
        }
    }

    @Test
    void everyToolIsReadOnlyAndItsSchemaIsPlain() {
        JsonNode tools = tools(1);

        assertThat(tools).hasSize(5).allSatisfy(tool -> {
            assertThat(tool.at("/annotations/readOnlyHint").asBoolean()).isTrue();
            assertThat(tool.at("/inputSchema/properties")).isNotEmpty().allSatisfy(property -> {
                assertThat(property.path("type").isString()).isTrue();
                assertThat(property.has("items"))
                        .isEqualTo(property.path("type").asString().equals("array"));
            });
        });
        assertThat(tools.toString()).doesNotContain("propertyNames", "\"enum\"", "$ref", "anyOf", "oneOf");
    }

    private static JsonNode tools(int collections) {
        Object tools = ToolDefinitions.of(Policies.role(collections, 2), new PageLimits(50, 200, 262_144));
        return Reply.parse(new String(JsonTrees.toBytes(tools), UTF_8));
    }
}

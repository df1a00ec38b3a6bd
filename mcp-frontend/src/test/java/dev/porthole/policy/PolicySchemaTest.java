package dev.porthole.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.porthole.command.FieldType;
import dev.porthole.demo.process.Project;
import dev.porthole.proxy.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the JSON Schema, the parser and the manual's examples to one another. */
class PolicySchemaTest {
    private static final Pattern JSON_BLOCK = Pattern.compile("(?s)```jsonc?\\R(.*?)```");
    private static final JsonMapper LENIENT = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    private static JsonNode source;
    private static Schema schema;

    @BeforeAll
    static void readTheSchema() throws IOException {
        source = LENIENT.readTree(Project.root()
                .resolve("mcp-frontend/src/dist/policy.schema.json")
                .toFile());
        schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(source);
    }

    private static Policy load(String text) {
        byte[] file = text.getBytes(UTF_8);
        return Proxy.readPolicy(file, Policy.databasesNamedIn(file));
    }

    private static List<String> keys(String pointer) {
        List<String> keys = new ArrayList<>();
        source.at(pointer + "/properties").propertyNames().forEach(keys::add);
        return keys;
    }

    private static List<String> names(String definition) {
        return source.at("/definitions/" + definition + "/enum")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    @Test
    void theSchemaKnowsTheSameNamesAsTheParser() {
        assertThat(keys("")).isEqualTo(PolicyReader.KEYS);
        assertThat(keys("/properties/databases/additionalProperties")).isEqualTo(PolicyReader.DATABASE_KEYS);
        assertThat(keys("/definitions/collection")).isEqualTo(CollectionReader.KEYS);
        assertThat(keys("/definitions/role")).isEqualTo(PolicyReader.ROLE_KEYS);
        assertThat(keys("/definitions/role/properties/limits")).isEqualTo(PolicyReader.LIMIT_KEYS);
        assertThat(keys("/definitions/claimTest")).isEqualTo(When.OPERATORS);
        assertThat(names("maskName")).containsExactlyElementsOf(MaskReader.NAMED.keySet());
        assertThat(names("fieldType"))
                .isEqualTo(
                        Arrays.stream(FieldType.values()).map(FieldType::label).toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"null", "true", "0", "1", "1.5", "\"\"", "\"a\"", "\"a.0\"", "\"$a\"", "[]", "[\"a\"]", "{}"})
    void theSchemaAndTheParserAgreeOnAnyValueInAnyPlace(String value) throws IOException {
        String template = """
                {"$schema": <"x">, "version": <1>, "databases": {"shop": {"collections": {"orders": {
                  "description": <"d">, "allowedFields": ["a", <"a">], "filterableFields": <["a"]>, "sortableFields": <[]>,
                  "fieldTypes": {"a": <"int">}, "masks": {"a": <"year">}, "requiredFilter": <{}>, "requireIndex": <true>}}}},
                 "roles": [{"name": <"r">, "description": <"d">, "when": {"g": <1>, "h": {"$in": <[1]>, "$exists": <true>}},
                  "limits": {"callsPerMinute": <1>, "rowsPerHour": <1>}, "databases": <{}>}]}""";
        for (int open = template.indexOf('<'); open >= 0; open = template.indexOf('<', open + 1)) {
            String text = (template.substring(0, open) + value + template.substring(template.indexOf('>', open)))
                    .replaceAll("[<>]", "");

            Throwable mistakes = catchThrowable(() -> load(text));

            assertThat(schema.validate(LENIENT.readTree(text)).isEmpty())
                    .as("%s%n%s", text, mistakes)
                    .isEqualTo(mistakes == null);
        }
    }

    static List<Named<String>> examples() throws IOException {
        List<Named<String>> examples = new ArrayList<>();
        try (Stream<Path> docs = Files.list(Project.root().resolve("docs"));
                Stream<Path> top = Files.list(Project.root())) {
            for (Path page : Stream.concat(docs, top)
                    .filter(path -> path.toString().endsWith(".md"))
                    .toList()) {
                JSON_BLOCK
                        .matcher(Files.readString(page))
                        .results()
                        .map(block -> block.group(1))
                        .filter(block -> block.contains("\"collections\"") && block.contains("\"databases\""))
                        .forEach(block ->
                                examples.add(Named.of(page.getFileName().toString(), block)));
            }
        }
        return examples;
    }

    @ParameterizedTest
    @MethodSource("examples")
    void everyExampleInTheManualLoadsAndFitsTheSchema(String example) throws IOException {
        assertThat(load(example).ceiling().collections()).isNotEmpty();
        assertThat(schema.validate(LENIENT.readTree(example))).isEmpty();
    }
}

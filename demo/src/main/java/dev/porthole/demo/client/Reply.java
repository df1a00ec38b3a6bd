package dev.porthole.demo.client;

import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import java.util.Map;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A tool's reply. */
public record Reply(boolean isError, String text) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES)
            // In an event stream, other fields may follow the data.
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Calls a tool. The arguments are JSON, in which single quotes and bare keys are allowed. */
    public static Reply of(McpSyncClient client, String tool, String arguments) {
        return of(client, tool, JSON.convertValue(parse(arguments), new TypeReference<Map<String, Object>>() {}));
    }

    public static Reply of(McpSyncClient client, String tool, Map<String, Object> arguments) {
        CallToolResult result = client.callTool(
                CallToolRequest.builder(tool).arguments(arguments).build());
        return new Reply(
                Boolean.TRUE.equals(result.isError()),
                ((TextContent) result.content().get(0)).text());
    }

    /** Reads JSON in which single quotes and bare keys are allowed. */
    public static JsonNode parse(String json) {
        return JSON.readTree(json);
    }

    public JsonNode json() {
        return parse(text);
    }
}

package dev.porthole.mcp;

import static dev.porthole.tools.JsonTrees.object;

import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.modern.McpSchema;
import java.util.Map;

/**
 * The few conversions that the SDK's server asks for. Data binding would double the time to the first answer. The
 * transports read and write the JSON themselves.
 */
final class PlainMapper implements McpJsonMapper {
    private static final McpSchema.Implementation ANY_CLIENT =
            McpSchema.Implementation.builder("client", "unknown").build();

    /** Porthole asks nothing of a client, so it reads neither its capabilities nor its name. */
    @Override
    public <T> T convertValue(Object value, Class<T> type) {
        if (value instanceof Map && type == McpSchema.ClientCapabilities.class) {
            return type.cast(McpSchema.ClientCapabilities.NONE);
        }
        if (value instanceof Map && type == McpSchema.Implementation.class) {
            return type.cast(ANY_CLIENT);
        }
        if (value == McpSchema.CacheScope.PRIVATE) {
            return type.cast("private");
        }
        throw new IllegalArgumentException("Expected an object");
    }

    @Override
    @SuppressWarnings("unchecked") // The server converts to no generic type but a map.
    public <T> T convertValue(Object value, TypeRef<T> type) {
        if (value instanceof PlainResult result) {
            return (T) result.tree();
        }
        if (value instanceof McpSchema.DiscoverResult discovery) {
            return (T) PlainResult.uncacheable(object(
                            "supportedVersions", discovery.supportedVersions(),
                            "capabilities", PortholeServer.capabilities(false),
                            "instructions", discovery.instructions()))
                    .tree();
        }
        throw new IllegalArgumentException("Expected an object");
    }

    @Override
    public <T> T readValue(String content, Class<T> type) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <T> T readValue(byte[] content, Class<T> type) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <T> T readValue(String content, TypeRef<T> type) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <T> T readValue(byte[] content, TypeRef<T> type) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String writeValueAsString(Object value) {
        throw new UnsupportedOperationException();
    }

    @Override
    public byte[] writeValueAsBytes(Object value) {
        throw new UnsupportedOperationException();
    }
}

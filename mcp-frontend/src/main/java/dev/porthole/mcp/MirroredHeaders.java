package dev.porthole.mcp;

import dev.porthole.command.Names;
import dev.porthole.tools.JsonTrees;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import io.modelcontextprotocol.modern.server.transport.McpHeaderDecoder;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The headers that repeat parts of the body. A proxy may route or authorize by them, so they must tell the truth. */
public final class MirroredHeaders {
    private static final AsciiString VERSION = AsciiString.cached("MCP-Protocol-Version");
    private static final AsciiString METHOD = AsciiString.cached("Mcp-Method");
    private static final AsciiString NAME = AsciiString.cached("Mcp-Name");

    private MirroredHeaders() {}

    public static boolean claimModern(HttpHeaders headers, Message.Request request) {
        return Dispatcher.MODERN_VERSION.equals(headers.get(VERSION))
                && !request.method().equals("initialize");
    }

    /** The error to answer with, if any. Older clients need not send the headers, but may not send false ones. */
    public static @Nullable Reply check(HttpHeaders headers, Message.Request request, boolean modern) {
        String version = headers.get(VERSION);
        if (!modern
                && version != null
                && !Dispatcher.LEGACY_VERSIONS.contains(version)
                && !request.method().equals("initialize")) {
            return unsupported(request, version);
        }
        Object name = switch (request.method()) {
            case "tools/call", "prompts/get" ->
                JsonTrees.members(request.params()).get("name");
            case "resources/read" -> JsonTrees.members(request.params()).get("uri");
            default -> null;
        };
        String fault = fault(headers, VERSION, request.meta().get(MetaKeys.PROTOCOL_VERSION), modern);
        if (fault == null) {
            fault = fault(headers, METHOD, request.method(), modern);
        }
        if (fault == null) {
            fault = fault(headers, NAME, name, modern);
        }
        return fault == null ? null : Reply.error(request.id(), ErrorCodes.HEADER_MISMATCH, fault, null);
    }

    private static @Nullable String fault(
            HttpHeaders headers, AsciiString header, @Nullable Object inBody, boolean required) {
        if (!(inBody instanceof String)) {
            return null;
        }
        Iterator<String> values = headers.valueStringIterator(header);
        if (!values.hasNext()) {
            return required ? "The " + header + " header is missing" : null;
        }
        String value = header.equals(NAME) ? McpHeaderDecoder.decodeValue(values.next()) : values.next();
        return inBody.equals(value) && !values.hasNext() ? null : "The " + header + " header does not match the body";
    }

    private static Reply unsupported(Message.Request request, String version) {
        List<String> supported = new ArrayList<>(Dispatcher.LEGACY_VERSIONS);
        supported.add(0, Dispatcher.MODERN_VERSION);
        return Reply.error(
                request.id(),
                ErrorCodes.UNSUPPORTED_PROTOCOL_VERSION,
                "Unsupported protocol version",
                JsonTrees.object("supported", supported, "requested", Names.shorten(version)));
    }
}

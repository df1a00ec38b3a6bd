package dev.porthole.mcp;

import static dev.porthole.tools.JsonTrees.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import dev.porthole.command.Page;
import dev.porthole.command.Refusal;
import dev.porthole.gateway.Calls;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Role;
import dev.porthole.tools.Catalogue;
import dev.porthole.tools.JsonTrees;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpFeature;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The list of collections, and each collection's fields, from the caller's role alone. */
final class ResourceFeature implements McpFeature {
    private static final String ALL = "mongodb://collections";
    private static final String ONE = "mongodb://collection/";
    private static final String JSON = "application/json";

    private final Calls calls;
    private final int maxBytes;

    ResourceFeature(Calls calls, int maxBytes) {
        this.calls = calls;
        this.maxBytes = maxBytes;
    }

    @Override
    public Set<String> methods() {
        return Set.of("resources/list", "resources/templates/list", "resources/read");
    }

    @Override
    public Mono<McpAsyncResponse<PlainResult>> handle(McpRequestContext request, Object params) {
        CallContext call = CallContext.of(request);
        return switch (request.method()) {
            case "resources/list" ->
                PlainResult.uncacheable(object("resources", list(call.access().role())))
                        .now();
            case "resources/templates/list" ->
                PlainResult.uncacheable(object("resourceTemplates", List.of(template())))
                        .now();
            default -> read(request.primitiveName(), call);
        };
    }

    private static List<Object> list(Role role) {
        List<Object> resources = new ArrayList<>();
        resources.add(resource("uri", ALL, "collections", "The collections that you can query."));
        for (Namespace namespace : role.collections().keySet()) {
            String uri = ONE + encode(namespace.database()) + "/" + encode(namespace.collection());
            resources.add(resource("uri", uri, namespace.toString(), "The fields of " + namespace + "."));
        }
        return resources;
    }

    private static Map<String, Object> template() {
        return resource(
                "uriTemplate",
                ONE + "{database}/{collection}",
                "collection",
                "The readable, filterable and sortable fields of a collection.");
    }

    private static Map<String, Object> resource(String key, String uri, String name, String description) {
        return object(key, uri, "name", name, "description", description, "mimeType", JSON);
    }

    private Mono<McpAsyncResponse<PlainResult>> read(@Nullable String uri, CallContext call) {
        if (uri == null) {
            throw McpException.invalidParams("params.uri must be the URI of a resource");
        }
        Namespace named = namespaceOf(uri);
        return PlainResult.await(
                calls.read(
                        call.access(),
                        "resources/read",
                        named == null ? Map.of() : Catalogue.name(named),
                        () -> content(uri, named, call.access().role()),
                        call.loop()),
                page -> PlainResult.uncacheable(
                        object("contents", List.of(object("uri", uri, "mimeType", JSON, "text", page)))),
                failure -> {
                    throw failure instanceof Refusal refusal
                            ? McpException.invalidParams(refusal.reason(), object("uri", Names.shorten(uri)))
                            : new McpException(ErrorCodes.INTERNAL_ERROR, String.valueOf(failure.getMessage()));
                });
    }

    private Page content(String uri, @Nullable Namespace named, Role role) {
        if (uri.equals(ALL)) {
            return withinBudget(
                    role.collections().keySet().stream().map(Catalogue::name).toList());
        }
        CollectionRules rules = named == null ? null : role.collections().get(named);
        if (rules == null) {
            throw new Refusal("uri", "Resource not found. " + ALL + " lists the collections that are exposed.");
        }
        return withinBudget(Catalogue.fields(rules));
    }

    /** A resource has no pages, and part of one would pass for the whole. */
    private Page withinBudget(Object content) {
        byte[] json = JsonTrees.toBytes(content);
        if (json.length > maxBytes) {
            throw new Refusal(
                    "uri", "The resource exceeds the reply budget of " + maxBytes + " bytes. Use the describe tool.");
        }
        return new Page(json, 0);
    }

    private static @Nullable Namespace namespaceOf(String uri) {
        int slash = uri.indexOf('/', ONE.length());
        if (!uri.startsWith(ONE) || slash < 0) {
            return null;
        }
        try {
            return new Namespace(decode(uri.substring(ONE.length(), slash)), decode(uri.substring(slash + 1)));
        } catch (IllegalArgumentException badEscape) {
            return null;
        }
    }

    // The JDK's codec is for forms, where a plus sign is a space.
    private static String encode(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    private static String decode(String segment) {
        return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
    }
}

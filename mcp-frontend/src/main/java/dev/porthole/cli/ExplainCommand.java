package dev.porthole.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.caller.Caller;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.ejson.ExtendedJsonWriter;
import dev.porthole.ejson.Json;
import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        header = "Shows the command that a tool call would send to MongoDB, or its refusal.",
        description = {
            "The query is not run. The output holds the scope, so keep it from callers.",
            "",
            "  porthole explain count '{\"database\": \"shop\", \"collection\": \"orders\"}'",
            ""
        })
final class ExplainCommand extends OperatorCommand {
    private static final String CLAIMS = "MCP_CALLER_CLAIMS";

    @Parameters(index = "0", paramLabel = "TOOL", description = "find, aggregate, count or distinct.")
    String toolName = "";

    @Parameters(index = "1", paramLabel = "ARGUMENTS", description = "A JSON object, or - to read one from stdin.")
    String argumentsText = "";

    @Option(names = "--claims", order = 1, paramLabel = "JSON", description = "The caller's (default: " + CLAIMS + ").")
    @Nullable
    String claimsText;

    @Option(names = "--policy", order = 2, paramLabel = "FILE", description = "The policy (default: MCP_CONFIG_PATH).")
    @Nullable
    Path file;

    @Option(names = "--offline", order = 3, description = "Do not ask MongoDB for its indexes and collations.")
    boolean offline;

    @Override
    int run() {
        Tool tool = tool();
        Map<String, ?> arguments = jsonObject("ARGUMENTS", argumentsText.equals("-") ? stdin() : argumentsText);
        Map<String, ?> claims = claims();
        PolicySetup setup = PolicySetup.load(file, offline);
        Role role = setup.policy().roleFor(claims).orElse(null);
        if (role == null) {
            String reason = setup.policy()
                    .claimLeftOut(claims)
                    .map(name -> "The policy tests " + Names.quote(name) + ", which these claims say is left out.")
                    .orElse("No role matches these claims.");
            return refused(null, new Refusal("caller", reason), claims);
        }
        try {
            return accepted(role, command(setup, tool, arguments, role, claims), setup.live());
        } catch (Refusal refusal) {
            return refused(role, refusal, claims);
        }
    }

    private static BsonDocument command(
            PolicySetup setup, Tool tool, Map<String, ?> arguments, Role role, Map<String, ?> claims) {
        if (!setup.live()) {
            return Proxy.explainOffline(
                    tool, arguments, role, claims, setup.settings().proxy());
        }
        return connected(
                setup.settings(),
                (proxy, loop) -> proxy.explain(proxy.check(tool, arguments, role, claims), loop)
                        .syncUninterruptibly()
                        .getNow());
    }

    private int accepted(Role role, BsonDocument command, boolean live) {
        Object tree = Objects.requireNonNull(Json.parse(ExtendedJsonWriter.toJson(command)));
        if (json) {
            Map<String, @Nullable Object> result = result(role);
            result.put("live", live);
            result.put("command", tree);
            print(result);
            return DONE;
        }
        if (role.name() != null) {
            err.println("Role: " + role.name());
        }
        if (!live) {
            err.println("Offline: with the indexes and collations at MONGODB_URI, the order and hint may differ.");
        }
        print(tree);
        return DONE;
    }

    private int refused(@Nullable Role role, Refusal refusal, Map<String, ?> claims) {
        List<String> unmet = role != null && refusal.path().equals("caller") ? unmetScopes(role, claims) : List.of();
        if (json) {
            Map<String, @Nullable Object> result = result(role);
            result.put("error", refusal.reason());
            result.put("path", refusal.path());
            result.put("unmetScopes", unmet);
            print(result);
        } else {
            out.println("Refused at " + refusal.path() + ": " + refusal.reason());
            unmet.forEach(scope -> out.println("These claims do not fill the scope of " + scope));
        }
        return FAILED;
    }

    /** A caller is not told which claim is at fault, but the operator needs to know. */
    private static List<String> unmetScopes(Role role, Map<String, ?> claims) {
        return role.collections().values().stream()
                .<String>mapMulti((rules, unmet) -> {
                    try {
                        rules.scope().bind(claims, true);
                    } catch (Refusal refusal) {
                        unmet.accept(rules.namespace() + ": "
                                + ExtendedJsonWriter.toJson(rules.scope().written()));
                    }
                })
                .toList();
    }

    private static Map<String, @Nullable Object> result(@Nullable Role role) {
        Map<String, @Nullable Object> result = new LinkedHashMap<>();
        result.put("role", role == null ? null : role.name());
        return result;
    }

    private Tool tool() {
        Map<String, Tool> tools = new LinkedHashMap<>();
        for (Tool tool : Tool.values()) {
            tools.put(tool.label(), tool);
        }
        Tool named = tools.get(toolName);
        if (named == null) {
            throw misuse("TOOL must be one that reaches MongoDB: " + String.join(", ", tools.keySet()) + "."
                    + Names.suggest(toolName, tools.keySet()));
        }
        return named;
    }

    private Map<String, ?> claims() {
        String text = claimsText == null ? new Environment(System.getenv()).text(CLAIMS) : claimsText;
        try {
            return Caller.fromClaimsSetting(text, "local").claims();
        } catch (IllegalArgumentException e) {
            throw claimsText == null
                    ? new InvalidSettings(CLAIMS, String.valueOf(e.getMessage()))
                    : misuse("--claims: " + e.getMessage());
        }
    }

    private static String stdin() {
        try {
            return new String(System.in.readAllBytes(), UTF_8).replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

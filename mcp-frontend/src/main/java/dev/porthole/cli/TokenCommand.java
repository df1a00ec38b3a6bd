package dev.porthole.cli;

import dev.porthole.caller.NewToken;
import dev.porthole.ejson.Json;
import dev.porthole.ejson.TextValues;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bson.BsonDateTime;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        header = "Makes a static token, and its entry for the token file.",
        description = {
            "The entry holds only a hash, and the token is stored nowhere.",
            "",
            "  porthole token support-bot --claims '{\"org\": \"acme\"}' --expires 90d",
            ""
        })
final class TokenCommand extends OperatorCommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "The caller's name in the audit log (default: agent).")
    String name = "agent";

    @Option(names = "--claims", order = 1, paramLabel = "JSON", description = "The caller's claims, as a JSON object.")
    String claims = "{}";

    @Option(
            names = "--expires",
            order = 2,
            paramLabel = "WHEN",
            description = "A date, or a number of days such as 90d (default: never).")
    @Nullable
    String expires;

    @Override
    int run() {
        NewToken token;
        try {
            token = NewToken.create(name, jsonObject("--claims", claims), expires == null ? null : expiry(expires));
        } catch (IllegalArgumentException e) {
            throw misuse("A token file cannot hold this token: " + e.getMessage());
        }
        if (json) {
            Map<String, @Nullable Object> result = new LinkedHashMap<>();
            result.put("token", token.secret());
            result.put("entry", Json.parse(token.entry()));
            print(result);
        } else {
            out.println("Give this token to the caller. It cannot be shown again:\n\n" + token.secret() + "\n");
            out.println("Save this as the file that MCP_AUTH_TOKENS_PATH names, or add the entry to its list:\n");
            out.print(token.file());
        }
        return DONE;
    }

    private Instant expiry(String text) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant expiry = now;
        if (text.matches("\\d{1,5}d")) {
            expiry = now.plus(Integer.parseInt(text.replace("d", "")), ChronoUnit.DAYS);
        } else if (TextValues.date(text) instanceof BsonDateTime date) {
            expiry = Instant.ofEpochMilli(date.getValue());
        }
        if (!expiry.isAfter(now)) {
            throw misuse("--expires must be a future date, such as 2030-01-31, or a number of days, such as 90d.");
        }
        return expiry;
    }
}

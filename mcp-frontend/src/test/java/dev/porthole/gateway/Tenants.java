package dev.porthole.gateway;

import com.mongodb.client.MongoCollection;
import dev.porthole.caller.LocalIssuer;
import dev.porthole.caller.NewToken;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.mongo.LocalMongo;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bson.Document;

/** Fifty tenants with ten invoices each, and a policy that scopes them by the claim {@code org}. */
final class Tenants {
    static final int COUNT = 50;
    static final int INVOICES_EACH = 10;
    static final String DATABASE = "tenants";
    static final String INVOICES = "{database: 'tenants', collection: 'invoices'}";

    private static boolean loaded;

    private Tenants() {}

    static String name(int tenant) {
        return "org-" + tenant;
    }

    static synchronized Launcher launcher() {
        if (!loaded) {
            load(LocalMongo.shared());
            loaded = true;
        }
        return launcher(LocalMongo.shared().uri());
    }

    static Launcher launcher(String uri) {
        return Launcher.of(uri, DATABASE).policy(policy("number"));
    }

    static Launcher trusting(LocalIssuer issuer) {
        return launcher().set("MCP_AUTH_ISSUER", issuer.name()).set("MCP_AUTH_AUDIENCE", LocalIssuer.AUDIENCE);
    }

    static void load(LocalMongo mongo) {
        MongoCollection<Document> invoices =
                mongo.client().getDatabase(DATABASE).getCollection("invoices");
        invoices.drop();
        invoices.insertMany(IntStream.range(0, COUNT * INVOICES_EACH)
                .mapToObj(n -> new Document("tenant", name(n % COUNT))
                        .append("owner", name(n % COUNT))
                        .append("number", n)
                        .append("total", 100 + n))
                .toList());
    }

    /** Shows {@code owner}, a copy of the hidden scope key, and one more field. */
    static String policy(String field) {
        return """
                {"version": 1,
                 "databases": {"tenants": {"collections": {"invoices": {
                   "allowedFields": ["owner", "%s"],
                   "filterableFields": ["owner"],
                   "requiredFilter": {"tenant": {"$claim": "org"}}}}}},
                 "roles": [
                   {"name": "trial", "when": {"plan": "trial"}, "limits": {"callsPerMinute": 1}},
                   {"name": "export", "when": {"plan": "export"},
                    "limits": {"callsPerMinute": 1000, "rowsPerHour": 1000}},
                   {"name": "member", "when": {"org": {"$exists": true}}}]}
                """.formatted(field);
    }

    static NewToken token(String name, int tenant) {
        return NewToken.create(name, Map.of("org", name(tenant)), null);
    }

    static String tokenFile(NewToken... tokens) {
        return Arrays.stream(tokens)
                .map(NewToken::entry)
                .collect(Collectors.joining(",", "{\"version\": 1, \"tokens\": [", "]}"));
    }
}

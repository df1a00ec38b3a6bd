package dev.porthole.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Loopback;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceRequest;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.TextResourceContents;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a role is told of the policy, with no database running. */
class CatalogueIT {
    private static final String POLICY = """
            {"version": 1,
             "databases": {"shop": {"collections": {
               "orders": {"allowedFields": ["code", "card", "margin"], "filterableFields": ["code"],
                          "requiredFilter": {"tenantKey": "tenant-value"}, "description": "One for each sale.",
                          "fieldTypes": {"code": "int", "margin": "decimal"}, "requireIndex": true},
               "año a+b/c": {"allowedFields": ["code"]},
               "payroll": {"allowedFields": ["salary"]}}}},
             "roles": [{"name": "support", "when": {"team": "atención"}, "databases": {"shop": {"collections": {
               "orders": {"allowedFields": ["code", "card"], "masks": {"card": "lastFour"}},
               "año a+b/c": {}}}}}]}""";

    private static Porthole porthole;

    @BeforeAll
    static void start() {
        porthole = Launcher.of("mongodb://" + Loopback.HOST + ":" + Loopback.freePort(), "shop")
                .policy(POLICY)
                .set("MCP_CALLER_CLAIMS", "{\"team\": \"atenci\\u00f3n\"}")
                .stdio();
    }

    @AfterAll
    static void stop() {
        porthole.close();
    }

    @Test
    void describeShowsTheRolesView() {
        assertThat(porthole.call("describe", "{collection: 'orders'}").json()).isEqualTo(Reply.parse("""
                {collections: [{database: 'shop', collection: 'orders', readableFields: ['code', 'card'],
                  filterableFields: ['code'], sortableFields: [], scoped: true, description: 'One for each sale.',
                  fieldTypes: {code: 'int'}, masks: {card: 'a string: **** and the last four characters'},
                  requireIndex: true}], returned: 1, hasMore: false}"""));
    }

    @Test
    void nothingNamesWhatTheRoleCannotSee() {
        String all = porthole.client().listTools() + " " + porthole.client().listResources()
                + porthole.call("describe", "{}") + read("mongodb://collections")
                + porthole.call("describe", "{collection: 'payrol'}");

        assertThat(all).contains("orders").doesNotContain("payroll", "salary", "margin", "tenantKey", "tenant-value");
    }

    @Test
    void everyListedResourceCanBeRead() {
        assertThat(porthole.client().listResources().resources())
                .extracting(Resource::uri)
                .extracting(uri -> Reply.parse(read(uri)))
                .containsExactly(
                        Reply.parse("[{database: 'shop', collection: 'orders'},"
                                + " {database: 'shop', collection: 'año a+b/c'}]"),
                        Reply.parse("{database: 'shop', collection: 'orders', readableFields: ['code', 'card'],"
                                + " filterableFields: ['code'], sortableFields: [], scoped: true}"),
                        Reply.parse("{database: 'shop', collection: 'año a+b/c', readableFields: ['code'],"
                                + " filterableFields: [], sortableFields: [], scoped: false}"));
    }

    @Test
    void aHiddenNameAndAMissingNameGetTheSameWords() {
        McpError hidden = catchThrowableOfType(McpError.class, () -> read("mongodb://collection/shop/payroll"));
        McpError missing = catchThrowableOfType(McpError.class, () -> read("mongodb://collection/shop/missing"));

        assertThat(hidden.getJsonRpcError().code()).isEqualTo(-32002);
        assertThat(hidden.getJsonRpcError().message())
                .isEqualTo(missing.getJsonRpcError().message());
        assertThat(porthole.call("describe", "{collection: 'payroll'}").text().replace("payroll", "missing"))
                .contains("\"path\":\"collection\"")
                .isEqualTo(porthole.call("describe", "{collection: 'missing'}").text());
    }

    private static String read(String uri) {
        return ((TextResourceContents) porthole.client()
                        .readResource(ReadResourceRequest.builder(uri).build())
                        .contents()
                        .get(0))
                .text();
    }
}

package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.BenchCollection;
import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Rpc;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.ServerProcess;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonInt32;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** MongoDB's own MCP server. It has no policy, so it is sent the hand-written commands. */
public record MongodbMcpServer(String uri) implements Contender {
    public static final String NAME = "mongodb-mcp-server";

    private static final NpmPackage PACKAGE = new NpmPackage(NAME, "3.0.4");
    private static final String ROWS = "\"structuredContent\"";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean offers(Setup setup) {
        return setup == Setup.HTTP || setup == Setup.STDIO;
    }

    @Override
    public void prepare() {
        PACKAGE.install();
    }

    @Override
    public Running start(Setup setup, List<Load> loads) {
        Path folder = Folders.temporary("peer");
        Map<String, String> settings = new HashMap<>(Map.of(
                "MDB_MCP_CONNECTION_STRING", uri,
                "MDB_MCP_TELEMETRY", "disabled",
                "DO_NOT_TRACK", "1",
                "MDB_MCP_DISABLED_TOOLS", "atlas,atlas-local,assistant",
                "MDB_MCP_READ_ONLY", "true",
                "MDB_MCP_LOGGERS", "stderr",
                "MDB_MCP_LOG_PATH", folder.toString(),
                "MDB_MCP_EXPORTS_PATH", folder.resolve("exports").toString()));
        List<String> command = List.of(
                NpmPackage.node().toString(),
                PACKAGE.folder().resolve("dist/esm/index.js").toString());
        if (setup == Setup.STDIO) {
            return Running.onStdio(new ServerProcess(command, settings, folder));
        }
        int port = Loopback.freePort();
        settings.putAll(Map.of(
                "MDB_MCP_TRANSPORT",
                "http",
                "MDB_MCP_HTTP_RESPONSE_TYPE",
                "json",
                "MDB_MCP_HTTP_HOST",
                Loopback.HOST,
                "MDB_MCP_HTTP_PORT",
                Integer.toString(port)));
        return Running.onHttp(new ServerProcess(command, settings, folder), port, null, null);
    }

    @Override
    public Call call(Input input) {
        ObjectNode command = input.question().command();
        ObjectNode arguments = JsonNodeFactory.instance
                .objectNode()
                .put("connectionId", "preconfigured")
                .put("database", BenchCollection.DATABASE)
                .put("collection", input.question().collection());
        String tool;
        if (command.has("find") || command.has("count")) {
            tool = command.has("find") ? "find" : "count";
            arguments.setAll(command.deepCopy().retain("filter", "projection", "sort", "limit", "query"));
        } else {
            tool = "aggregate";
            arguments.set("pipeline", input.question().pipeline());
        }
        // The text ahead of the structured rows holds a random marker.
        return new Call(
                Rpc.toolCall(tool, arguments),
                reply -> check(input, reply),
                reply -> reply.substring(Math.max(0, reply.indexOf(ROWS))));
    }

    private static void check(Input input, String reply) {
        JsonNode content = Rpc.result(reply).required("structuredContent");
        if (input.question().command().has("count")) {
            input.check(List.of(new BsonInt32(content.required("count").asInt())));
        } else {
            input.checkTranslated(BsonArray.parse(content.required("documents").toString()));
        }
    }
}

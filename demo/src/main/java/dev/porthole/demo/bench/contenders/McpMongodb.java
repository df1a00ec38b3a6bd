package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.BenchCollection;
import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.loads.Policies;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Rpc;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.ServerProcess;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The npm package mcp-mongodb, which takes the same policy and calls as Porthole. */
public record McpMongodb(String uri) implements Contender {
    public static final String NAME = "mcp-mongodb";

    private static final NpmPackage PACKAGE = new NpmPackage(NAME, "0.1.2");

    // It listens on every interface and has no setting for that, so Node loads this first.
    private static final String ON_LOOPBACK = """
            const {Server} = require('node:net');
            const listen = Server.prototype.listen;
            Server.prototype.listen = function (port, ready) { return listen.call(this, port, '%s', ready); };
            """.formatted(Loopback.HOST);

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean offers(Setup setup) {
        return !setup.hasTls() && !setup.hasJwt();
    }

    /** It has no masks, and refuses a join by localField into a scoped collection. */
    @Override
    public boolean can(Load load) {
        return !load.collections().contains(BenchCollection.CUSTOMERS);
    }

    @Override
    public void prepare() {
        PACKAGE.install();
    }

    @Override
    public Running start(Setup setup, List<Load> loads) {
        Path folder = Folders.temporary("peer");
        Path policy = Folders.write(folder.resolve("policy.json"), Policies.plain(loads, setup.policySize()));
        Map<String, String> settings = new HashMap<>(Map.of(
                "MONGODB_URI",
                uri,
                "MONGODB_ALLOWED_DATABASES",
                BenchCollection.DATABASE,
                "MCP_CONFIG_PATH",
                policy.toString()));
        String node = NpmPackage.node().toString();
        String main = PACKAGE.folder().resolve("lib/index.js").toString();
        if (setup == Setup.STDIO) {
            return Running.onStdio(new ServerProcess(List.of(node, main), settings, folder));
        }
        int port = Loopback.freePort();
        String token = UUID.randomUUID().toString();
        settings.putAll(
                Map.of("MCP_TRANSPORT", "http", "MCP_HTTP_PORT", Integer.toString(port), "MCP_HTTP_AUTH_TOKEN", token));
        String onLoopback =
                Folders.write(folder.resolve("loopback.cjs"), ON_LOOPBACK).toString();
        return Running.onHttp(
                new ServerProcess(List.of(node, "--require", onLoopback, main), settings, folder), port, token, null);
    }

    @Override
    public Call call(Input input) {
        if (!input.load().equals(Load.DESCRIBE)) {
            return PolicyTools.call(input);
        }
        String resource = "mongodb://collection/" + BenchCollection.DATABASE + "/"
                + input.question().collection();
        return new Call(
                Rpc.request("resources/read", Reply.parse("{uri: '" + resource + "'}")),
                reply -> input.check(PolicyTools.readableFields(
                        Rpc.result(reply).at("/contents/0/text").asString())));
    }
}

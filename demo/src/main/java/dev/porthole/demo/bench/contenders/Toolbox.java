package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.BenchCollection;
import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.loads.Question;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Rpc;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.ServerProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Google's MCP Toolbox, with each hand-written command as a fixed template. */
public record Toolbox(String uri, Certificate certificate) implements Contender {
    public static final String NAME = "toolbox";

    private static final NpmPackage PACKAGE = new NpmPackage("@toolbox-sdk/server", "1.12.0");
    private static final JsonNode PARAMETERS = Reply.parse("[{name: 'key', type: 'string', description: 'The key.'}]");

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean offers(Setup setup) {
        return setup == Setup.HTTP || setup == Setup.STDIO || setup == Setup.TLS;
    }

    @Override
    public void prepare() {
        PACKAGE.install();
        if (!Programs.isProgram(program())) {
            throw new IllegalStateException("npm has no build of it for this machine");
        }
    }

    /** The program itself, so that npm's Node wrapper counts against neither its start nor its memory. */
    private static Path program() {
        return PACKAGE.folder().resolveSibling("server-linux-x64").resolve("bin/toolbox");
    }

    @Override
    public Running start(Setup setup, List<Load> loads) {
        Path folder = Folders.temporary("peer");
        Path tools = Folders.write(folder.resolve("tools.yaml"), configuration(loads));
        List<String> command = new ArrayList<>(List.of(
                program().toString(),
                "--disable-version-check",
                "--disable-reload",
                "--log-level",
                "WARN",
                "--config",
                tools.toString()));
        if (setup == Setup.STDIO) {
            command.add("--stdio");
            return Running.onStdio(new ServerProcess(command, Map.of(), folder));
        }
        int port = Loopback.freePort();
        command.addAll(List.of("--address", Loopback.HOST, "--port", Integer.toString(port)));
        if (setup.hasTls()) {
            command.addAll(List.of(
                    "--tls-cert",
                    certificate.certificate().toString(),
                    "--tls-key",
                    certificate.key().toString()));
        }
        return Running.onHttp(
                new ServerProcess(command, Map.of(), folder), port, null, setup.hasTls() ? certificate.client() : null);
    }

    /** A YAML stream. JSON values are YAML too. */
    private String configuration(List<Load> loads) {
        List<String> documents = new ArrayList<>();
        documents.add(yaml(entry("source", "mongo", "mongodb").put("uri", uri)));
        for (Load load : loads) {
            for (int index = 0; index < load.questions().size(); index++) {
                documents.add(
                        yaml(tool(toolName(load.name(), index), load.questions().get(index))));
            }
        }
        return String.join("---\n", documents);
    }

    private static String yaml(ObjectNode entry) {
        StringBuilder text = new StringBuilder();
        entry.forEachEntry(
                (name, value) -> text.append(name).append(": ").append(value).append('\n'));
        return text.toString();
    }

    private static ObjectNode entry(String kind, String name, String type) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("kind", kind)
                .put("name", name)
                .put("type", type);
    }

    private static ObjectNode tool(String name, Question question) {
        ObjectNode command = question.command();
        ObjectNode tool = entry("tool", name, command.has("find") ? "mongodb-find" : "mongodb-aggregate")
                .put("source", "mongo")
                .put("description", name)
                .put("database", BenchCollection.DATABASE)
                .put("collection", question.collection());
        if (!command.has("find")) {
            return tool.put("readOnly", true)
                    .put("pipelinePayload", template(question.pipeline()))
                    .set("pipelineParams", PARAMETERS);
        }
        if (command.has("sort")) {
            // It sorts by the parameters' names and values, whatever the template says.
            String field = command.path("sort").propertyNames().iterator().next();
            tool.put("sortPayload", template(command.path("sort")))
                    .set(
                            "sortParams",
                            Reply.parse("[{name: '" + field + "', type: 'integer', description: 'The order.'}]"));
        }
        return tool.put("filterPayload", template(command.path("filter")))
                .put("projectPayload", template(command.path("projection")))
                .put("limit", command.path("limit").asInt())
                .set("filterParams", PARAMETERS);
    }

    private static String template(JsonNode payload) {
        return payload.toString().replace('"' + Question.KEY + '"', "{{json .key}}");
    }

    private static String toolName(String load, int index) {
        return load + "-" + index;
    }

    @Override
    public Call call(Input input) {
        ObjectNode arguments = JsonNodeFactory.instance.objectNode().put("key", input.key());
        input.question().command().path("sort").forEachEntry(arguments::set);
        return new Call(Rpc.toolCall(toolName(input.load(), input.questionIndex()), arguments), reply -> {
            JsonNode result = Rpc.result(reply);
            if (result.path("isError").asBoolean()) {
                throw new IllegalStateException("refused");
            }
            List<BsonValue> rows = result.path("content")
                    .valueStream()
                    .<BsonValue>map(item -> BsonDocument.parse(item.path("text").asString()))
                    .toList();
            input.checkTranslated(rows);
        });
    }
}

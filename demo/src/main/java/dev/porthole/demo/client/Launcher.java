package dev.porthole.demo.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Project;
import dev.porthole.demo.process.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settings for the packaged launcher. It can be started any number of times. */
public final class Launcher {
    private static final String TOKEN = "MCP_HTTP_AUTH_TOKEN";
    private static final String PORT = "MCP_HTTP_PORT";

    private final Map<String, String> settings = new HashMap<>();
    private @Nullable String policy;
    private @Nullable Path program;

    /** What a command printed, and its exit status. */
    public record Finished(int status, String stdout, String stderr) {}

    public static Launcher of(String mongoUri, String allowedDatabases) {
        return new Launcher().set("MONGODB_URI", mongoUri).set("MONGODB_ALLOWED_DATABASES", allowedDatabases);
    }

    /** Sets an environment variable. */
    public Launcher set(String name, String value) {
        settings.put(name, value);
        return this;
    }

    /** The policy's text, which each process gets as a file of its own. */
    public Launcher policy(String json) {
        policy = json;
        return this;
    }

    public Launcher policy(Path file) {
        policy = null;
        return set("MCP_CONFIG_PATH", file.toString());
    }

    /** Runs another copy of the launcher, such as one unpacked from the archive. */
    public Launcher program(Path launcher) {
        program = launcher;
        return this;
    }

    public Porthole stdio() {
        return new Porthole(start(Map.of(), List.of()), null, null);
    }

    /** Serves on a free loopback port, and returns once it listens. Unless a way to log in is set, makes up a token. */
    public Porthole http() {
        int port = settings.containsKey(PORT) ? Integer.parseInt(settings.get(PORT)) : Loopback.freePort();
        Map<String, String> http = new HashMap<>(Map.of("MCP_TRANSPORT", "http", PORT, Integer.toString(port)));
        if (Stream.of(TOKEN, TOKEN + "_FILE", "MCP_AUTH_TOKENS_PATH", "MCP_AUTH_ISSUER")
                .noneMatch(settings::containsKey)) {
            http.put(TOKEN, UUID.randomUUID().toString());
        }
        ServerProcess server = start(http, List.of());
        server.awaitPort(port);
        URI url = URI.create("http://" + Loopback.HOST + ":" + port + "/mcp");
        return new Porthole(server, url, settings.getOrDefault(TOKEN, http.get(TOKEN)));
    }

    /** Runs a command, such as {@code check}, to its end, with nothing on stdin. */
    public Finished run(String... arguments) {
        try (ServerProcess server = start(Map.of(), List.of(arguments))) {
            Process process = server.process();
            process.getOutputStream().close();
            String stdout = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Finished(process.onExit().join().exitValue(), stdout, server.log());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ServerProcess start(Map<String, String> defaults, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of((program == null ? Project.launcher() : program).toString()));
        command.addAll(arguments);
        Path folder = Folders.temporary("server");
        Map<String, String> all = new HashMap<>(defaults);
        if (settings.containsKey("MCP_ADMIN_PORT")) {
            all.put("MCP_ADMIN_HOST", Loopback.HOST);
        }
        all.putAll(settings);
        if (policy != null) {
            all.put(
                    "MCP_CONFIG_PATH",
                    Folders.write(folder.resolve("policy.json"), policy).toString());
        }
        return new ServerProcess(command, all, folder);
    }
}

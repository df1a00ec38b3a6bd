package dev.porthole.demo.process;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An MCP server's process. Its stdin and stdout are pipes, and its stderr goes to a file in a folder that it owns. */
public final class ServerProcess implements AutoCloseable {
    private static final List<String> SETTING_PREFIXES = List.of("MONGODB_", "MCP_", "MDB_", "LOG_LEVEL");

    private final Path folder;
    private final Child child;

    public ServerProcess(List<String> command, Map<String, String> settings, Path folder) {
        this.folder = folder;
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectError(logFile().toFile());
        // Settings in the user's own shell could point the server at a database that matters.
        builder.environment()
                .keySet()
                .removeIf(name -> SETTING_PREFIXES.stream().anyMatch(name::startsWith));
        builder.environment().putAll(settings);
        child = Child.start(builder, folder);
    }

    public Process process() {
        return child.process();
    }

    public Path folder() {
        return folder;
    }

    /** All that it has written to stderr. */
    public String log() {
        return Folders.read(logFile());
    }

    /** Waits until the port takes connections. If the process ends first, throws with its log. */
    public void awaitPort(int port) {
        Waiting.until("the server listens on port " + port, () -> !process().isAlive() || Loopback.accepts(port));
        if (!process().isAlive()) {
            String log = log();
            close();
            throw new IllegalStateException(
                    "The server stopped with status " + process().exitValue() + ":\n" + log);
        }
    }

    /** Sends a signal by name, such as TERM, and does not wait. */
    public void signal(String name) {
        child.signal(name);
    }

    /** Sends SIGTERM, waits, and deletes the folder. */
    @Override
    public void close() {
        child.stop();
        Folders.delete(folder);
    }

    private Path logFile() {
        return folder.resolve("stderr.log");
    }
}

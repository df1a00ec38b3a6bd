package dev.porthole.demo.mongo;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.porthole.demo.process.Child;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One mongod or mongos on a free loopback port, with test commands on, that a test may kill, freeze and restart. */
public final class MongoProcess implements AutoCloseable {
    static final List<String> SERVER_FLAGS = List.of(
            "--setParameter", "enableTestCommands=1", "--setParameter", "diagnosticDataCollectionEnabled=false");

    private static final String CACHE_FLAG = "--wiredTigerCacheSizeGB";
    private static final int PORT_TAKEN = 48;
    private static final int PORT_TRIES = 3;
    private static final int LOG_TAIL = 4000;

    private final Path folder;
    private final List<String> command;
    private int port = Loopback.freePort();
    private Child child;
    private @Nullable MongoClient client;

    private MongoProcess(Path program, Path folder, List<String> flags) {
        this.folder = folder;
        command = new ArrayList<>(List.of(program.toString(), "--bind_ip", Loopback.HOST, "--nounixsocket"));
        command.addAll(SERVER_FLAGS);
        command.addAll(flags);
        child = launch();
        // Another process may take the port between our choosing it and the server binding it.
        for (int tries = 1; !listens() && child.process().exitValue() == PORT_TAKEN && tries < PORT_TRIES; tries++) {
            port = Loopback.freePort();
            child = launch();
        }
        requireListening();
    }

    public static MongoProcess mongod(String... flags) {
        return mongod(List.of(flags));
    }

    public static MongoProcess mongod(List<String> flags) {
        Path program = MongoBinaries.mongod();
        Path folder = Folders.temporary("mongod");
        List<String> all = new ArrayList<>(withSmallCache(flags));
        all.addAll(List.of("--dbpath", folder.toString()));
        return new MongoProcess(program, folder, all);
    }

    public static MongoProcess mongos(String... flags) {
        return new MongoProcess(MongoBinaries.mongos(), Folders.temporary("mongos"), List.of(flags));
    }

    static List<String> withSmallCache(List<String> flags) {
        List<String> all = new ArrayList<>(flags);
        if (!flags.contains(CACHE_FLAG)) {
            all.addAll(List.of(CACHE_FLAG, "0.256"));
        }
        return all;
    }

    public int port() {
        return port;
    }

    /** As a replica set names its members: {@code 127.0.0.1:port}. */
    public String address() {
        return Loopback.HOST + ":" + port;
    }

    public String uri() {
        return "mongodb://" + address();
    }

    public ProcessHandle handle() {
        return child.process().toHandle();
    }

    public boolean isAlive() {
        return child.process().isAlive();
    }

    /** A driver's client for this server alone, with no login or TLS. It is closed with the server. */
    public synchronized MongoClient client() {
        if (client == null) {
            client = MongoClients.create(uri() + "/?directConnection=true");
        }
        return client;
    }

    /** What the server has logged since it last started. */
    public String log() {
        return Folders.read(logFile());
    }

    /** SIGKILL. The data is kept for {@link #restart}, but for writes that were not yet journaled. */
    public void kill() {
        child.close();
    }

    /** A clean shutdown. */
    public void stop() {
        child.stop();
    }

    /** SIGSTOP: connections stay open and nothing answers. */
    public void freeze() {
        child.signal("STOP");
    }

    public void thaw() {
        child.signal("CONT");
    }

    /** Starts again on the same port and data, after a clean shutdown if the server is running. */
    public void restart() {
        stop();
        child = launch();
        requireListening();
    }

    @Override
    public synchronized void close() {
        if (client != null) {
            client.close();
        }
        kill();
        Folders.delete(folder);
    }

    private Path logFile() {
        return folder.resolve("server.log");
    }

    private Child launch() {
        List<String> all = new ArrayList<>(command);
        all.addAll(List.of("--port", Integer.toString(port)));
        return Child.start(
                new ProcessBuilder(all)
                        .redirectErrorStream(true)
                        .redirectOutput(logFile().toFile()),
                folder);
    }

    private boolean listens() {
        Waiting.until("MongoDB listens on " + address(), () -> !isAlive() || log().contains("Waiting for connections"));
        return isAlive();
    }

    private void requireListening() {
        if (!listens()) {
            String log = log();
            close();
            throw new IllegalStateException(String.join(" ", command) + " stopped as it started:\n"
                    + log.substring(Math.max(0, log.length() - LOG_TAIL)));
        }
    }
}

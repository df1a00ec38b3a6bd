package dev.porthole.demo.tour;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The shop's database, kept for a user's own client. A server ends with the JVM that started it, so a keeper JVM stays
 * in the background and leaves a note of where the server is.
 */
public final class KeptShop {
    private static final String NOTE = "shop.json";

    private final Path folder;

    public KeptShop(Path folder) {
        this.folder = folder.toAbsolutePath();
    }

    /** The keeper. Its argument is the folder for the note. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path folder = Path.of(arguments[0]);
        LocalMongo mongo = LocalMongo.startSecured();
        Runtime.getRuntime().addShutdownHook(new Thread(mongo::close));
        ObjectNode note = JsonNodeFactory.instance
                .objectNode()
                .put("keeper", ProcessHandle.current().pid())
                .put("root", mongo.uri())
                .put("reader", Shop.open(mongo));
        // The note holds passwords, and only its owner can read a temporary file.
        Path draft = Folders.write(Files.createTempFile(folder, "note", ""), note.toString());
        Files.move(draft, folder.resolve(NOTE), ATOMIC_MOVE);
        if (mongo.process().isPresent()) {
            mongo.process().get().onExit().join();
        } else {
            Thread.currentThread().join();
        }
    }

    /** Starts the database unless it is up, and returns the read-only user's connection string. */
    public String up() throws IOException {
        if (keeper().isEmpty()) {
            Files.createDirectories(folder);
            Files.deleteIfExists(folder.resolve(NOTE));
            Path log = folder.resolve("keeper.log");
            Process keeper = new ProcessBuilder(keeperCommand())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            // A first start may download MongoDB, which can take any time.
            while (keeper.isAlive() && note().isEmpty()) {
                Waiting.pause();
            }
            if (!keeper.isAlive()) {
                throw new IllegalStateException("The database did not start:\n" + Folders.read(log));
            }
        }
        return uri("reader");
    }

    /** Puts the data back as it was. The connection string stays the same. */
    public void reset() {
        if (keeper().isEmpty()) {
            throw new IllegalStateException("The demo's database is not up. Start it with: demo/run up");
        }
        try (MongoClient client = MongoClients.create(uri("root"))) {
            Shop.load(client);
        }
    }

    /** Stops the database and deletes its data. Returns whether it was up. */
    public boolean down() {
        Optional<ProcessHandle> keeper = keeper();
        keeper.ifPresent(ProcessHandle::destroy);
        Waiting.until("the database has stopped", () -> keeper().isEmpty());
        Folders.delete(folder);
        return keeper.isPresent();
    }

    /** The {@code mcpServers} entry that most clients take. */
    public static String clientConfiguration(Path launcher, String uri) {
        ObjectNode configuration = JsonNodeFactory.instance.objectNode();
        configuration
                .putObject("mcpServers")
                .putObject("porthole")
                .put("command", launcher.toString())
                .putObject("env")
                .put("MONGODB_URI", uri)
                .put("MONGODB_ALLOWED_DATABASES", Shop.DATABASE)
                .put("MCP_CONFIG_PATH", Shop.policy().toString());
        return configuration.toPrettyString();
    }

    private List<String> keeperCommand() {
        return List.of(
                "nohup",
                Programs.jdkTool("java"),
                marker(),
                "-XX:+UseSerialGC",
                "-Dporthole.mongodb=" + System.getProperty("porthole.mongodb", ""),
                "@" + Folders.write(folder.resolve("classpath"), classPathOption()),
                KeptShop.class.getName(),
                folder.toString());
    }

    /** In a file, because the JDK reports no arguments for a process with a very long command line. */
    private static String classPathOption() {
        return "-cp \""
                + System.getProperty("java.class.path").replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
    }

    private String marker() {
        return "-Dporthole.keeper=" + folder;
    }

    /** After a reboot the noted id may be another program's, which must be left alone. */
    private Optional<ProcessHandle> keeper() {
        return note().flatMap(note -> ProcessHandle.of(note.path("keeper").asLong()))
                .filter(process -> process.info().commandLine().orElse("").contains(marker()));
    }

    private String uri(String user) {
        return note().orElseThrow().path(user).asString();
    }

    private Optional<JsonNode> note() {
        return Optional.of(folder.resolve(NOTE))
                .filter(Files::exists)
                .map(Folders::read)
                .map(Reply::parse);
    }
}

package dev.porthole.demo.mongo;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * An empty standalone MongoDB on loopback: the machine's own mongod, else a container, else conda-forge's build. It
 * ends with the JVM.
 */
public final class LocalMongo implements AutoCloseable {
    private static final String ROOT = "root";

    private static @Nullable LocalMongo shared;

    private final String address;
    private final String uri;
    private final MongoClient client;
    private final @Nullable ProcessHandle process;
    private final Runnable stop;

    private LocalMongo(String address, @Nullable String rootPassword, @Nullable ProcessHandle process, Runnable stop) {
        this.address = address;
        this.uri = "mongodb://" + (rootPassword == null ? "" : ROOT + ":" + rootPassword + "@") + address;
        this.client = MongoClients.create(uri);
        this.process = process;
        this.stop = stop;
    }

    /** Starts a server that asks for no login. */
    public static LocalMongo start(String... flags) {
        return launch(List.of(flags), null);
    }

    /** Starts a server that enforces privileges. {@link #uri} and {@link #client} log in as its root user. */
    public static LocalMongo startSecured(String... flags) {
        return launch(List.of(flags), UUID.randomUUID().toString());
    }

    /** One server for the whole JVM, which {@link #close} leaves running. Give each test a database of its own. */
    public static synchronized LocalMongo shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    private static LocalMongo launch(List<String> flags, @Nullable String rootPassword) {
        if (MongoBinaries.present().isEmpty() && DockerMongo.isAvailable()) {
            DockerMongo container = new DockerMongo(flags);
            if (rootPassword != null) {
                container.requireLogin(ROOT, rootPassword);
            }
            return new LocalMongo(container.start(), rootPassword, null, container::stop);
        }
        List<String> all = new ArrayList<>(flags);
        if (rootPassword != null) {
            all.add("--auth");
        }
        MongoProcess mongod = MongoProcess.mongod(all);
        if (rootPassword != null) {
            createUser(mongod.client(), ROOT, rootPassword, List.of("root"));
        }
        return new LocalMongo(mongod.address(), rootPassword, mongod.handle(), mongod::close);
    }

    private static void createUser(MongoClient client, String name, String password, List<?> roles) {
        client.getDatabase("admin")
                .runCommand(
                        new Document("createUser", name).append("pwd", password).append("roles", roles));
    }

    /** Makes a user who may only read one database, and returns that user's connection string. */
    public String createReader(String name, String database) {
        return createAccount(name, new Document("role", "read").append("db", database));
    }

    /** The same for a user who may run {@code find} there, and list nothing. */
    public String createFinder(String name, String database) {
        Document privilege = new Document("resource", new Document("db", database).append("collection", ""))
                .append("actions", List.of("find"));
        client.getDatabase("admin")
                .runCommand(new Document("createRole", name)
                        .append("privileges", List.of(privilege))
                        .append("roles", List.of()));
        return createAccount(name, new Document("role", name).append("db", "admin"));
    }

    private String createAccount(String name, Document role) {
        String password = UUID.randomUUID().toString();
        createUser(client, name, password, List.of(role));
        return "mongodb://" + name + ":" + password + "@" + address + "/?authSource=admin";
    }

    /** {@code host:port}. */
    public String address() {
        return address;
    }

    /** A connection string that ends at the port, so {@code /?option=value} may be appended. */
    public String uri() {
        return uri;
    }

    /** A driver's client with every privilege. It is closed with the server. */
    public MongoClient client() {
        return client;
    }

    /** Empty for a container. */
    public Optional<ProcessHandle> process() {
        return Optional.ofNullable(process);
    }

    @Override
    public void close() {
        synchronized (LocalMongo.class) {
            if (equals(shared)) {
                return;
            }
        }
        client.close();
        stop.run();
    }
}

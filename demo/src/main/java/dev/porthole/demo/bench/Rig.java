package dev.porthole.demo.bench;

import com.mongodb.client.MongoDatabase;
import dev.porthole.demo.bench.contenders.Certificate;
import dev.porthole.demo.bench.contenders.Contender;
import dev.porthole.demo.bench.contenders.Issuer;
import dev.porthole.demo.bench.contenders.McpMongodb;
import dev.porthole.demo.bench.contenders.MongodbMcpServer;
import dev.porthole.demo.bench.contenders.PlainDriver;
import dev.porthole.demo.bench.contenders.PortholeServer;
import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.contenders.Toolbox;
import dev.porthole.demo.bench.loads.BenchCollection;
import dev.porthole.demo.bench.loads.DataSet;
import dev.porthole.demo.bench.loads.Inputs;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.loads.Loads;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Connection;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.mongo.MongoBinaries;
import dev.porthole.demo.process.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What every section of the benchmark shares: MongoDB, the loads, the chosen contenders and the report. */
final class Rig implements AutoCloseable {
    static final String READER = "reader";

    final Options options;
    final Report report;
    final Loads loads;
    final Inputs inputs;
    final MongoDatabase database;
    final MongoDatabase admin;
    final Issuer issuer = new Issuer();
    final PortholeServer porthole;
    final PlainDriver driver;
    final List<Contender> contenders = new ArrayList<>();

    private final LocalMongo mongo;
    private final Path folder = Folders.temporary("bench");

    Rig(Options options, Report report) {
        this.options = options;
        this.report = report;
        // Installs the program if need be: a container's CPU time could not be read.
        MongoBinaries.mongod();
        mongo = LocalMongo.startSecured("--wiredTigerCacheSizeGB", "2", "--slowms", "60000");
        database = mongo.client().getDatabase(BenchCollection.DATABASE);
        admin = mongo.client().getDatabase("admin");
        DataSet data = new DataSet(options.seed(), options.rows());
        loads = new Loads(data);
        inputs = new Inputs(database, data);
        String uri = mongo.createReader(READER, BenchCollection.DATABASE);
        Certificate certificate = Certificate.create(folder);
        porthole = new PortholeServer(uri, options.javaOptions(), certificate, issuer, folder);
        driver = new PlainDriver(uri);
        for (Contender contender : List.of(
                porthole, new McpMongodb(uri), new Toolbox(uri, certificate), new MongodbMcpServer(uri), driver)) {
            if (options.servers().contains(contender.name())) {
                report.attempt(contender.name(), () -> {
                    contender.prepare();
                    contenders.add(contender);
                });
            }
        }
    }

    /** The named loads, with their data written and their answers known, so that neither happens beside a measurement. */
    List<Load> ready(List<String> names) {
        List<Load> named = names.stream().map(loads::named).toList();
        named.forEach(inputs::of);
        return named;
    }

    List<Call> calls(Contender contender, Load load) {
        return contender.calls(inputs.of(load));
    }

    Meter meter(Running server) {
        return meter(server, server.connect(options.connections()));
    }

    Meter meter(Running server, List<Connection> connections) {
        return new Meter(server, connections, mongo.process().orElseThrow(), options.window());
    }

    @Override
    public void close() {
        issuer.close();
        mongo.close();
        Folders.delete(folder);
    }
}

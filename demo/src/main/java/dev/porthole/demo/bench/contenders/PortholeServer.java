package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.BenchCollection;
import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.loads.Policies;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Project;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** The packaged launcher with its default settings, the audit trail included. */
public final class PortholeServer implements Contender {
    public static final String NAME = "porthole";

    private final String uri;
    private final String javaOptions;
    private final Certificate certificate;
    private final Issuer issuer;
    private final Path auditPipe;
    private final String staticToken = UUID.randomUUID().toString();

    public PortholeServer(String uri, String javaOptions, Certificate certificate, Issuer issuer, Path folder) {
        this.auditPipe = folder.resolve("audit");
        this.uri = uri;
        this.javaOptions = javaOptions;
        this.certificate = certificate;
        this.issuer = issuer;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean offers(Setup setup) {
        return true;
    }

    @Override
    public boolean can(Load load) {
        return true;
    }

    /** A first start would make the class-data archive in the background, beside the starts that are timed. */
    @Override
    public void prepare() {
        Programs.run(Project.launcher().toString(), "--make-archive");
        Programs.run("mkfifo", auditPipe.toString());
        Thread reader = new Thread(this::drainPipe, "audit-pipe");
        reader.setDaemon(true);
        reader.start();
    }

    /** Every HTTP setup takes this token, those with JWT too. */
    public String staticToken() {
        return staticToken;
    }

    @Override
    public Running start(Setup setup, List<Load> loads) {
        return start(setup, loads, setup.policySize());
    }

    public Running start(Setup setup, List<Load> loads, int policySize) {
        Launcher launcher = Launcher.of(uri, BenchCollection.DATABASE)
                .policy(Policies.withMasksAndClaims(loads, policySize))
                .set("MCP_CALLER_CLAIMS", "{\"org\": \"" + BenchCollection.TENANT + "\"}")
                .set("JAVA_OPTS", javaOptions);
        if (setup == Setup.STDIO || setup == Setup.SIDECAR) {
            launcher.set("MCP_AUDIT_PATH", auditPipe.toString());
        }
        if (setup == Setup.STDIO) {
            return Running.onStdio(launcher.stdio().server());
        }
        if (setup.hasTls()) {
            launcher.set("MCP_HTTP_TLS_CERT_PATH", certificate.certificate().toString())
                    .set("MCP_HTTP_TLS_KEY_PATH", certificate.key().toString());
        }
        if (setup.hasJwt()) {
            launcher.set("MCP_AUTH_ISSUER", issuer.url())
                    .set("MCP_AUTH_AUDIENCE", Issuer.AUDIENCE)
                    .set("MCP_AUTH_JWKS_URL", issuer.keysUrl());
        }
        if (setup == Setup.SIDECAR) {
            launcher.set("MCP_ADMIN_PORT", Integer.toString(Loopback.freePort()));
        }
        Porthole porthole = launcher.set("MCP_HTTP_AUTH_TOKEN", staticToken).http();
        return Running.onHttp(
                porthole.server(),
                porthole.url().getPort(),
                setup.hasJwt() ? issuer.token("agent") : staticToken,
                setup.hasTls() ? certificate.client() : null);
    }

    /** Reads the pipe for as long as the benchmark runs, as a container's runtime or an MCP client reads stderr. */
    private void drainPipe() {
        // Open for writing too, so that it neither waits for a server nor ends with one.
        try (RandomAccessFile lines = new RandomAccessFile(auditPipe.toFile(), "rw")) {
            new FileInputStream(lines.getFD()).transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Call call(Input input) {
        return PolicyTools.call(input);
    }
}

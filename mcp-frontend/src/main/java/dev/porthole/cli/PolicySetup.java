package dev.porthole.cli;

import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.policy.Policy;
import dev.porthole.proxy.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A policy and the settings to try it with. Unlike serving, this needs nothing but the file, as in a CI job.
 *
 * @param live whether to connect to MongoDB
 */
record PolicySetup(Policy policy, Settings settings, boolean live) {
    private static final String PATH = "MCP_CONFIG_PATH";
    private static final String DATABASES = "MONGODB_ALLOWED_DATABASES";

    /** Reads {@code named}, or else the file of the settings. */
    static PolicySetup load(@Nullable Path named, boolean offline) {
        Map<String, String> variables = new HashMap<>(System.getenv());
        Environment environment = new Environment(variables);
        Path path = named == null ? environment.path(PATH) : named;
        if (path == null) {
            throw new InvalidSettings(PATH, "is required, unless the command line names the policy");
        }
        byte[] file;
        try {
            file = Files.readAllBytes(path);
        } catch (IOException e) {
            throw new InvalidSettings(
                    named == null ? PATH : named.toString(), "cannot read the file: " + Environment.reason(e));
        }
        boolean restricted = environment.text(DATABASES) != null;
        if (!restricted) {
            variables.put(DATABASES, "any");
        }
        if (offline) {
            variables.keySet().removeAll(Set.of(Settings.URI, Settings.URI + "_FILE"));
        }
        Settings settings = Settings.readOffline(environment);
        environment.verify();
        Set<String> databases = restricted ? settings.allowedDatabases() : Policy.databasesNamedIn(file);
        return new PolicySetup(Proxy.readPolicy(file, databases), settings, environment.hasSecret(Settings.URI));
    }
}

package dev.porthole.gateway;

import dev.porthole.caller.TokenFile;
import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.policy.Policy;
import dev.porthole.proxy.Proxy;
import dev.porthole.reload.WatchedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The policy and the named tokens that are in force. */
final class Reloader {
    private final List<WatchedFile<?>> files = new ArrayList<>();
    private final List<Runnable> policyListeners = new CopyOnWriteArrayList<>();
    private final @Nullable WatchedFile<Policy> policy;
    private final @Nullable WatchedFile<TokenFile> tokens;

    Reloader(@Nullable Path policyPath, Set<String> allowedDatabases, @Nullable Path tokensPath) {
        policy = watch("policy", "MCP_CONFIG_PATH", policyPath, file -> Proxy.readPolicy(file, allowedDatabases));
        try {
            tokens = watch("tokens", IdentitySettings.TOKENS, tokensPath, TokenFile::parse);
        } catch (IllegalArgumentException e) {
            throw new InvalidSettings(IdentitySettings.TOKENS, String.valueOf(e.getMessage()));
        }
    }

    Policy policy() {
        return policy == null ? Policy.EMPTY : policy.get();
    }

    TokenFile tokens() {
        return tokens == null ? TokenFile.EMPTY : tokens.get();
    }

    List<WatchedFile<?>> files() {
        return files;
    }

    void onPolicyChange(Runnable listener) {
        policyListeners.add(listener);
    }

    void poll() {
        if (tokens != null) {
            tokens.poll();
        }
        if (policy != null && policy.poll()) {
            policyListeners.forEach(Runnable::run);
        }
    }

    private <T> @Nullable WatchedFile<T> watch(
            String name, String variable, @Nullable Path path, Function<byte[], T> parser) {
        if (path == null) {
            return null;
        }
        try {
            WatchedFile<T> file = new WatchedFile<>(name, path, parser);
            files.add(file);
            return file;
        } catch (IOException e) {
            throw new InvalidSettings(variable, "cannot read the file: " + Environment.reason(e));
        }
    }
}

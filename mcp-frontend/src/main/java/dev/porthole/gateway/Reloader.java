package dev.porthole.gateway;

import dev.porthole.caller.TokenFile;
import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.policy.Policy;
import dev.porthole.proxy.Proxy;
import dev.porthole.reload.Grace;
import dev.porthole.reload.WatchedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The policy and the named tokens that are in force. */
final class Reloader {
    /** Long enough for a file to be replaced. One that is missing or broken for longer may be meant to revoke. */
    private static final Duration TOKENS_GRACE = Duration.ofSeconds(3);

    private final List<WatchedFile<?>> files = new ArrayList<>();
    private final List<Runnable> policyListeners = new CopyOnWriteArrayList<>();
    private final @Nullable WatchedFile<Policy> policy;
    private final @Nullable WatchedFile<TokenFile> tokens;

    Reloader(@Nullable Path policyPath, Set<String> allowedDatabases, @Nullable Path tokensPath) {
        policy = watch(
                "MCP_CONFIG_PATH",
                policyPath,
                path -> new WatchedFile<>("policy", path, file -> Proxy.readPolicy(file, allowedDatabases)));
        Grace<TokenFile> grace = new Grace<>(TOKENS_GRACE, TokenFile.EMPTY, System::nanoTime);
        try {
            tokens = watch(
                    IdentitySettings.TOKENS,
                    tokensPath,
                    path -> new WatchedFile<>("tokens", path, TokenFile::parse, grace));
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

    void pollTokens() {
        if (tokens != null) {
            tokens.poll();
        }
    }

    void pollPolicy() {
        if (policy != null && policy.poll()) {
            policyListeners.forEach(Runnable::run);
        }
    }

    private interface Opener<T> {
        WatchedFile<T> open(Path path) throws IOException;
    }

    private <T> @Nullable WatchedFile<T> watch(String variable, @Nullable Path path, Opener<T> opener) {
        if (path == null) {
            return null;
        }
        try {
            WatchedFile<T> file = opener.open(path);
            files.add(file);
            return file;
        } catch (IOException e) {
            throw new InvalidSettings(variable, "cannot read the file: " + Environment.reason(e));
        }
    }
}

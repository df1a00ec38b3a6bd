package dev.porthole.gateway;

import dev.porthole.caller.TokenFile;
import dev.porthole.policy.Policy;
import dev.porthole.proxy.Proxy;
import dev.porthole.reload.Grace;
import dev.porthole.reload.WatchedFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The policy and the named tokens that are in force. */
final class Reloader {
    /** Long enough for a file to be replaced. One that is missing or broken for longer may be meant to revoke. */
    private static final Duration TOKENS_GRACE = Duration.ofSeconds(3);

    private final List<Runnable> policyListeners = new CopyOnWriteArrayList<>();
    private final @Nullable WatchedFile<Policy> policy;
    private final @Nullable WatchedFile<TokenFile> tokens;

    Reloader(@Nullable Path policyPath, Set<String> allowedDatabases, @Nullable Path tokensPath) {
        policy = policyPath == null
                ? null
                : new WatchedFile<>(
                        "policy", "MCP_CONFIG_PATH", policyPath, file -> Proxy.readPolicy(file, allowedDatabases));
        Grace<TokenFile> grace = new Grace<>(TOKENS_GRACE, TokenFile.EMPTY, System::nanoTime);
        tokens = tokensPath == null
                ? null
                : new WatchedFile<>("tokens", IdentitySettings.TOKENS, tokensPath, TokenFile::parse, grace);
    }

    Policy policy() {
        return policy == null ? Policy.EMPTY : policy.get();
    }

    TokenFile tokens() {
        return tokens == null ? TokenFile.EMPTY : tokens.get();
    }

    List<WatchedFile<?>> files() {
        return Stream.<@Nullable WatchedFile<?>>of(policy, tokens)
                .filter(Objects::nonNull)
                .toList();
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
}

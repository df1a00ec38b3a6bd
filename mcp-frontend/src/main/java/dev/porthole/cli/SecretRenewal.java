package dev.porthole.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.environment.Environment;
import dev.porthole.proxy.Proxy;
import dev.porthole.reload.WatchedFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at MongoDB's secrets each second. It has a thread of its own, since a read of a mounted file can hang. */
final class SecretRenewal implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(SecretRenewal.class);

    private final Proxy proxy;
    private final @Nullable WatchedFile<String> uri;

    private SecretRenewal(Proxy proxy, @Nullable WatchedFile<String> uri) {
        this.proxy = proxy;
        this.uri = uri;
    }

    static void start(Proxy proxy, @Nullable Path uriFile) {
        // A pipe gives its text only once.
        WatchedFile<String> uri = uriFile != null && Files.isRegularFile(uriFile) ? watch(proxy, uriFile) : null;
        Thread thread = new Thread(new SecretRenewal(proxy, uri), "secrets");
        thread.setDaemon(true);
        thread.start();
    }

    private static WatchedFile<String> watch(Proxy proxy, Path uriFile) {
        return new WatchedFile<>(Settings.URI, Settings.URI_FILE, uriFile, file -> {
            String text = Environment.secretIn(new String(file, UTF_8));
            proxy.replaceUri(text);
            return text;
        });
    }

    @Override
    public void run() {
        while (true) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            try {
                if (uri != null) {
                    uri.poll();
                }
                proxy.renewSecrets();
            } catch (RuntimeException e) {
                // Its message could quote a secret.
                LOG.error("Could not renew MongoDB's secrets: {}", e.getClass().getName());
            }
        }
    }
}

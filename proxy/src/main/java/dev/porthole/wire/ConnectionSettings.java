package dev.porthole.wire;

import com.mongodb.MongoCredential;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How to reach and greet any server of a deployment. {@code timeout} bounds each step. */
public record ConnectionSettings(
        Duration timeout,
        String applicationName,
        boolean loadBalanced,
        List<String> compressors,
        int zlibLevel,
        @Nullable Tls tls,
        @Nullable MongoCredential credential) {}

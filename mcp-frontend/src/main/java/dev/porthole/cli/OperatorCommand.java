package dev.porthole.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.command.CallFailure;
import dev.porthole.command.ServerError;
import dev.porthole.ejson.Json;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.logging.LogLevel;
import dev.porthole.logging.StderrLogging;
import dev.porthole.policy.PolicyException;
import dev.porthole.proxy.Proxy;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the operator's commands share. The result goes to stdout; progress and failures go to stderr. */
@Command(
        sortOptions = false,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:done",
            "1:a mistake in the settings or the policy, or a refused call",
            "2:a mistake on the command line",
            "3:MongoDB could not be used"
        })
abstract class OperatorCommand implements Callable<Integer> {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int NO_DATABASE = 3;

    // A policy is UTF-8, whatever the locale.
    final PrintStream out = new PrintStream(System.out, true, UTF_8);
    final PrintStream err = new PrintStream(System.err, true, UTF_8);

    @Option(names = "--json", order = 100, description = "Print one JSON object, also on failure.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            order = 101,
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec spec;

    abstract int run();

    @Override
    public final Integer call() {
        try {
            return run();
        } catch (InvalidSettings | PolicyException mistakes) {
            return fail(FAILED, String.valueOf(mistakes.getMessage()));
        } catch (CallFailure | ServerError failure) {
            return fail(NO_DATABASE, "Cannot use the database at " + Settings.URI + ". " + failure.getMessage());
        }
    }

    int fail(int status, String reason) {
        err.println(reason);
        if (json) {
            print(Map.of("error", reason));
        }
        return status;
    }

    void print(Object tree) {
        out.println(PrettyJson.of(tree));
    }

    ParameterException misuse(String reason) {
        return new ParameterException(spec.commandLine(), reason);
    }

    Map<String, @Nullable Object> jsonObject(String name, String text) {
        try {
            if (Json.parse(text) instanceof Map<?, ?> members) {
                Map<String, @Nullable Object> object = new LinkedHashMap<>();
                members.forEach((key, value) -> object.put(key.toString(), value));
                return object;
            }
            throw misuse(name + " must be a JSON object.");
        } catch (Json.Malformed e) {
            throw misuse(name + " is not valid JSON. " + e.reason() + ".");
        }
    }

    static <T> T connected(Settings settings, BiFunction<Proxy, EventLoop, T> work) {
        // The log says why a connection failed, which the model's error must not.
        StderrLogging.setLevel(settings.logLevel() == LogLevel.INFO ? LogLevel.WARN : settings.logLevel());
        EventLoopGroup loops = Proxy.newEventLoops(1);
        try (Proxy proxy = Serving.openProxy(settings, loops)) {
            return work.apply(proxy, loops.next());
        } finally {
            loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }
}

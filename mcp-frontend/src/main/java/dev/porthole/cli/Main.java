package dev.porthole.cli;

import java.security.Security;
import org.slf4j.LoggerFactory;

/** Serves when given no arguments. The commands' classes are loaded only if there are some. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        forgetAddressesSoon();
        int status = 1;
        try {
            status = arguments.length == 0 ? Serving.run() : RootCommand.run(arguments);
        } catch (RuntimeException | Error e) {
            // Left uncaught, it would end this thread alone, and the event loops would keep the process alive.
            LoggerFactory.getLogger(Main.class).error("Porthole failed unexpectedly", e);
        }
        System.exit(status);
    }

    /**
     * The JVM keeps an address for 30 s and a failed lookup for 10 s, whatever DNS says, which prolongs an outage when a
     * server moves. It reads these at its first lookup, and no flag overrides the second.
     */
    private static void forgetAddressesSoon() {
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
    }
}

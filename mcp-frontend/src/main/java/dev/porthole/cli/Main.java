package dev.porthole.cli;

import org.slf4j.LoggerFactory;

/** Serves when given no arguments. The commands' classes are loaded only if there are some. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        int status = 1;
        try {
            status = arguments.length == 0 ? Serving.run() : RootCommand.run(arguments);
        } catch (RuntimeException | Error e) {
            // Left uncaught, it would end this thread alone, and the event loops would keep the process alive.
            LoggerFactory.getLogger(Main.class).error("Porthole failed unexpectedly", e);
        }
        System.exit(status);
    }
}

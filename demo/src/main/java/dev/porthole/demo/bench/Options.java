package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.McpMongodb;
import dev.porthole.demo.bench.contenders.MongodbMcpServer;
import dev.porthole.demo.bench.contenders.PlainDriver;
import dev.porthole.demo.bench.contenders.PortholeServer;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.contenders.Toolbox;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.loads.Loads;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The benchmark's command line. {@code loads} is empty where the user chose none. */
record Options(
        List<String> sections,
        List<String> servers,
        List<Setup> setups,
        List<String> loads,
        Duration window,
        Duration warmUp,
        int connections,
        int launches,
        long seed,
        int rows,
        String javaOptions) {

    private static final List<String> SECTIONS =
            List.of("loads", "start", "mongodb", "scaling", "pages", "jwt", "fairness");
    private static final List<String> SERVERS =
            List.of(PortholeServer.NAME, McpMongodb.NAME, Toolbox.NAME, MongodbMcpServer.NAME, PlainDriver.NAME);
    private static final List<String> SETUPS =
            Arrays.stream(Setup.values()).map(Setup::title).toList();
    private static final List<String> STDIO_LOADS = List.of(Load.ONE, Load.PAGE, "group", Load.REFUSAL);

    static final String USAGE = """
            Usage: demo/run bench [OPTION VALUE]...

              --sections LIST   %s
              --servers LIST    %s
              --setups LIST     %s
              --loads LIST      %s
                                Chosen loads, or "all", run in every chosen setup. By default http runs all,
                                stdio runs %s, and the others run one, page.
              --seconds N       the length of each measurement (2)
              --warmup N        seconds of calls to a new server before its first load (8)
              --connections N   calls in flight (16)
              --launches N      launches of which the median start is taken (5)
              --seed N          draws the data, the keys and the questions of the load "drawn" (1)
              --rows N          the size of the collection of the million-* loads, and of pages (1000000)
              --jvm FLAGS       more flags for Porthole's JVM, such as a profiler's

            A LIST is separated by commas, and is "all" by default.
            """.formatted(
                    String.join(", ", SECTIONS),
                    String.join(", ", SERVERS),
                    String.join(", ", SETUPS),
                    String.join(", ", Loads.names()),
                    String.join(", ", STDIO_LOADS));

    static Options parse(List<String> arguments) {
        Map<String, String> given = new HashMap<>();
        for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
            String word = words.next();
            int equals = word.indexOf('=');
            if (equals > 0) {
                given.put(word.substring(0, equals), word.substring(equals + 1));
            } else if (words.hasNext()) {
                given.put(word, words.next());
            } else {
                throw new IllegalArgumentException(word + " needs a value. See demo/run bench --help");
            }
        }
        Options options = new Options(
                list(given, "--sections", SECTIONS),
                list(given, "--servers", SERVERS),
                list(given, "--setups", SETUPS).stream().map(Setup::titled).toList(),
                given.containsKey("--loads") ? list(given, "--loads", Loads.names()) : List.of(),
                Duration.ofMillis(Math.round(1000 * number(given, "--seconds", 2, 0.01))),
                Duration.ofMillis(Math.round(1000 * number(given, "--warmup", 8, 0))),
                (int) number(given, "--connections", 16, 1),
                (int) number(given, "--launches", 5, 1),
                (long) number(given, "--seed", 1, 0),
                (int) number(given, "--rows", 1_000_000, 1000),
                given.containsKey("--jvm") ? given.remove("--jvm") : "");
        if (!given.isEmpty()) {
            throw new IllegalArgumentException(
                    "Unknown option: " + String.join(", ", given.keySet()) + ". See demo/run bench --help");
        }
        return options;
    }

    List<String> loadsFor(Setup setup) {
        if (!loads.isEmpty()) {
            return loads;
        }
        return switch (setup) {
            case HTTP -> Loads.names();
            case STDIO -> STDIO_LOADS;
            default -> List.of(Load.ONE, Load.PAGE);
        };
    }

    /** Keeps the order of the known names, which puts first what later figures are compared with. */
    private static List<String> list(Map<String, String> given, String option, List<String> known) {
        String value = given.remove(option);
        if (value == null || value.equals("all")) {
            return known;
        }
        List<String> chosen = List.of(value.strip().split("\\s*,\\s*"));
        if (chosen.isEmpty() || !known.containsAll(chosen)) {
            throw new IllegalArgumentException(
                    option + " is " + value + ", but takes any of: " + String.join(", ", known));
        }
        return known.stream().filter(chosen::contains).toList();
    }

    private static double number(Map<String, String> given, String option, double byDefault, double least) {
        String value = given.remove(option);
        if (value == null) {
            return byDefault;
        }
        if (!value.matches("\\d{1,9}(\\.\\d+)?") || Double.parseDouble(value) < least) {
            throw new IllegalArgumentException(
                    option + " is " + value + ", but takes a number from " + Table.number(least) + " to 999,999,999");
        }
        return Double.parseDouble(value);
    }
}

package dev.porthole.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.demo.bench.Bench;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Project;
import dev.porthole.demo.tour.KeptShop;
import dev.porthole.demo.tour.Tour;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;

/** What {@code demo/run} runs. */
public final class Demo {
    private static final String USAGE = """
            Usage: demo/run [COMMAND]

              (none)  Give a short tour of Porthole on a throwaway MongoDB.
              up      Keep the tour's database running, and print the configuration for your own MCP client.
              reset   Put that database's data back as it was.
              down    Stop it and delete its data.
              bench   Measure Porthole beside its peers. For its options: demo/run bench --help
            """;

    private Demo() {}

    public static void main(String[] arguments) throws IOException {
        int status;
        try {
            status = run(List.of(arguments), new PrintStream(System.out, true, UTF_8));
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            status = 2;
        } catch (IllegalStateException e) {
            System.err.println(e.getMessage());
            status = 1;
        }
        System.exit(status);
    }

    private static int run(List<String> arguments, PrintStream out) throws IOException {
        if (!arguments.isEmpty() && arguments.get(0).equals("bench")) {
            return Bench.run(arguments.subList(1, arguments.size()), out) ? 0 : 1;
        }
        KeptShop shop = new KeptShop(Programs.cache().resolve("demo"));
        String command = String.join(" ", arguments);
        switch (command) {
            case "" -> Tour.give(out);
            case "up" -> {
                Path launcher = Project.launcher();
                String uri = shop.up();
                System.err.println(
                        "The shop is up until demo/run down. Paste this into your MCP client's configuration:\n");
                out.println(KeptShop.clientConfiguration(launcher, uri));
            }
            case "reset" -> {
                shop.reset();
                out.println("The shop's data is back as it was.");
            }
            case "down" -> out.println(shop.down() ? "The shop is stopped and deleted." : "The shop was not up.");
            case "--help", "-h", "help" -> out.print(USAGE);
            default -> throw new IllegalArgumentException("Unknown command: " + command + "\n\n" + USAGE);
        }
        return 0;
    }
}

package dev.porthole.cli;

import dev.porthole.environment.InvalidSettings;
import dev.porthole.mcp.PortholeServer;
import dev.porthole.policy.PolicyException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;

@Command(
        name = PortholeServer.NAME,
        mixinStandardHelpOptions = true,
        versionProvider = RootCommand.Version.class,
        description = {
            "Lets AI agents query MongoDB over MCP. It cannot write, and shows only what a policy declares.",
            "With no command, it serves."
        },
        footerHeading = "%nSettings come from the environment. The main ones:%n",
        footer = {
            "  MONGODB_URI                the connection string (or MONGODB_URI_FILE)",
            "  MONGODB_ALLOWED_DATABASES  the databases that a policy may expose",
            "  MCP_CONFIG_PATH            the policy; without it nothing is exposed",
            "  MCP_TRANSPORT              stdio (the default) or http",
            "  MCP_HTTP_AUTH_TOKEN        a bearer token for http, of 32 characters or more",
            "All of them are in docs/settings.md."
        },
        subcommands = {
            InitCommand.class,
            CheckCommand.class,
            ExplainCommand.class,
            TokenCommand.class,
            HelpCommand.class
        })
final class RootCommand implements Callable<Integer> {
    static int run(String... arguments) {
        return new CommandLine(new RootCommand())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (failure instanceof InvalidSettings || failure instanceof PolicyException) {
                        command.getErr().println(failure.getMessage());
                        return 1;
                    }
                    throw failure;
                })
                .execute(arguments);
    }

    @Override
    public Integer call() {
        return Serving.run();
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {PortholeServer.NAME + " " + PortholeServer.VERSION};
        }
    }
}

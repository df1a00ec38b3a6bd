package dev.porthole.cli;

import dev.porthole.cli.authoring.Draft;
import dev.porthole.cli.authoring.Finding;
import dev.porthole.environment.Environment;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
        name = "init",
        header = "Drafts a policy from a sample of the data.",
        description = {
            "Samples each collection of MONGODB_ALLOWED_DATABASES at MONGODB_URI. The draft goes to stdout; what it"
                    + " leaves out and what it still needs go to stderr. It prints no stored value.",
            "",
            "  porthole init > policy.json",
            ""
        })
final class InitCommand extends SamplingCommand {
    @Override
    int run() {
        Environment environment = new Environment(System.getenv());
        Settings settings = Settings.read(environment);
        environment.verify();
        Draft draft = sampling(settings, database -> new Draft(database, settings.allowedDatabases(), this::progress));
        if (!json || draft.collections() == 0) {
            draft.findings().forEach(err::println);
        }
        if (draft.collections() == 0) {
            return fail(
                    FAILED,
                    "There is nothing to draft: no database in MONGODB_ALLOWED_DATABASES has documents that the account can read.");
        }
        if (json) {
            Map<String, Object> result = new LinkedHashMap<>();
            result.put("policy", draft.policy());
            result.put(
                    "findings", draft.findings().stream().map(Finding::toJson).toList());
            print(result);
        } else {
            print(draft.policy());
            err.println("Drafted " + counted(draft.collections(), "collection")
                    + ". Remove what agents must not see, add a requiredFilter where needed, then run porthole check.");
        }
        return DONE;
    }
}

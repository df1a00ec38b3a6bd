package dev.porthole.cli;

import dev.porthole.cli.authoring.AccessTable;
import dev.porthole.cli.authoring.Finding;
import dev.porthole.cli.authoring.Finding.Severity;
import dev.porthole.cli.authoring.Review;
import dev.porthole.policy.Policy;
import dev.porthole.policy.PolicyException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        header = "Validates a policy, and shows who sees what.",
        description = "Where MONGODB_URI is set, also holds the policy against the data and the account.%n")
final class CheckCommand extends SamplingCommand {
    @Parameters(arity = "0..1", paramLabel = "POLICY", description = "The file (default: MCP_CONFIG_PATH).")
    @Nullable
    Path file;

    @Option(names = "--offline", order = 1, description = "Do not connect to MongoDB.")
    boolean offline;

    @Option(names = "--strict", order = 2, description = "Fail on warnings too.")
    boolean strict;

    @Override
    int run() {
        PolicySetup setup;
        try {
            setup = PolicySetup.load(file, offline);
        } catch (PolicyException invalid) {
            List<Finding> mistakes = invalid.mistakes().stream()
                    .map(mistake -> new Finding(Severity.ERROR, "invalid", mistake.path(), null, mistake.reason()))
                    .toList();
            return report(null, false, mistakes);
        }
        Policy policy = setup.policy();
        List<Finding> findings = setup.live()
                ? sampling(setup.settings(), database -> Review.live(policy, database, this::progress))
                : Review.offline(policy);
        return report(policy, setup.live(), findings);
    }

    private int report(@Nullable Policy policy, boolean live, List<Finding> findings) {
        long errors = count(findings, Severity.ERROR);
        long warnings = count(findings, Severity.WARNING);
        boolean passed = errors == 0 && !(strict && warnings > 0);
        if (json) {
            Map<String, Object> result = new LinkedHashMap<>();
            result.put("ok", passed);
            result.put("live", live);
            result.put("findings", findings.stream().map(Finding::toJson).toList());
            if (policy != null) {
                result.put("policyHash", policy.hash());
                result.put("access", AccessTable.toJson(policy));
            }
            print(result);
        } else {
            out.print(policy == null ? "" : AccessTable.toText(policy));
            findings.forEach(out::println);
            out.println((passed ? "Passed: " : "Failed: ") + counted(errors, "error") + ", "
                    + counted(warnings, "warning") + "."
                    + (live || policy == null ? "" : " Only the file was checked, not the data at MONGODB_URI."));
        }
        return passed ? DONE : FAILED;
    }

    private static long count(List<Finding> findings, Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }
}

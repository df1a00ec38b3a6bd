package dev.porthole.chart;

import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Helm, which knows no cluster but the one in the given kubeconfig. */
record Helm(Path kubeconfig) {
    static final Path CHART = Project.root().resolve("charts/porthole");
    static final Path FIXTURES = Project.root().resolve("mcp-frontend/src/test/resources/chart");
    static final Helm OFFLINE = new Helm(Project.root().resolve("mcp-frontend/target/no-kubeconfig"));

    /** The chart with one of its example values files, then further flags. */
    static List<String> example(String mode, String... flags) {
        List<String> arguments = new ArrayList<>(List.of(
                CHART.toString(),
                "--values",
                CHART.resolve("ci/" + mode + "-values.yaml").toString()));
        arguments.addAll(List.of(flags));
        return arguments;
    }

    /** Runs a command, whose words are split at spaces. Throws with Helm's output if it fails. */
    String run(String command, List<String> arguments) {
        ProcessBuilder builder = new ProcessBuilder(Tools.HELM.path());
        builder.command().addAll(List.of(command.split(" ")));
        builder.command().addAll(arguments);
        // HELM_KUBEAPISERVER and its like would override the kubeconfig.
        builder.environment().keySet().removeIf(name -> name.startsWith("HELM_") || name.startsWith("KUBERNETES_"));
        builder.environment().put("KUBECONFIG", kubeconfig.toString());
        return Programs.run(builder);
    }
}

package dev.porthole.chart;

import dev.porthole.demo.process.CondaForge;
import dev.porthole.demo.process.Programs;

/** The Kubernetes programs: the machine's own, else conda-forge's. */
enum Tools {
    HELM(new CondaForge("kubernetes-helm", "4.2.0", "helm")),
    API_SERVER(new CondaForge("kubernetes-server", "1.34.3", "kube-apiserver")),
    ETCD(new CondaForge("etcd", "3.4.16", "etcd"));

    private final CondaForge build;

    Tools(CondaForge build) {
        this.build = build;
    }

    String path() {
        return Programs.onPath(build.program())
                .or(build::install)
                .orElseThrow(() -> new IllegalStateException(
                        "Put " + build.program() + " on PATH, or install micromamba, which will fetch it."))
                .toString();
    }
}

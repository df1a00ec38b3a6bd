package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.McpMongodb;
import dev.porthole.demo.bench.contenders.PortholeServer;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.loads.Load;
import java.util.List;
import java.util.Map;

/** Launch to first answer on stdio. */
record StartSection(Rig rig) {
    void run() {
        List<Load> one = rig.ready(List.of(Load.ONE));
        Table table = new Table("Start on stdio", "Server", "Launch to first answer, ms", "RSS after it, MiB");
        List<Start.Launch> launches = rig.contenders.stream()
                .filter(contender -> contender.offers(Setup.STDIO))
                .map(contender -> new Start.Launch(
                        contender.name(),
                        () -> contender.start(Setup.STDIO, one),
                        rig.calls(contender, one.get(0)).get(0)))
                .toList();
        Map<String, Start> starts = Start.inTurns(launches, rig);
        starts.forEach((name, start) -> table.row(name, start.millis(), start.residentMiB()));
        rig.report.print(table);
        Start ours = starts.get(PortholeServer.NAME);
        Start theirs = starts.get(McpMongodb.NAME);
        if (ours != null && theirs != null) {
            rig.report.atMost("Launch to first answer", "mcp-mongodb's time", ours.millis(), theirs.millis(), " ms");
            rig.report.atMost(
                    "Launch to first answer", "the aim: half of that", ours.millis(), theirs.millis() / 2, " ms");
            rig.report.atMost(
                    "Memory after the first answer", "mcp-mongodb's", ours.residentMiB(), theirs.residentMiB(), " MiB");
        }
    }
}

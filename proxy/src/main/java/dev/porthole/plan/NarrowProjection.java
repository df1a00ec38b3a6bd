package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.plan.GuardedCommand.Purpose;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Projects only the fields that the stages use. */
final class NarrowProjection {
    private NarrowProjection() {}

    static ReadPlan apply(ReadPlan plan) {
        List<Stage> stages = plan.stages();
        CollectionRead read = plan.site().read();
        if (plan.purpose() == Purpose.SCOUT && stages.isEmpty()) {
            return plan.withProjected(read.readableWithin(
                    outermost(Objects.requireNonNull(plan.scout()).keys())));
        }
        // What stands first may take the projection's place, unless a barrier or a sort by content comes between.
        if (!stages.isEmpty() && !plan.barrierFirst() && !plan.order().byContent()) {
            if (stages.getFirst() instanceof Stage.Group group
                    && group.direct()
                    && plan.exposure().mayGroupStoredRows(group.body())) {
                return plan.withProjected(null);
            }
            int next = (int) stages.stream()
                    .takeWhile(stage -> stage.flow() == Stage.Flow.SLICE)
                    .count();
            if (next < stages.size()
                    && stages.get(next) instanceof Stage.Keep keep
                    && keep.paths().stream().noneMatch(read.view()::isMasked)) {
                return plan.withoutStage(next).withProjected(read.readableWithin(keep.paths()));
            }
        }
        if (read.needsAllFields()) {
            return plan;
        }
        Set<String> fields = read.fields();
        if (read.view().showsWhole(Bson.ID) && stages.stream().anyMatch(Stage.Sort.class::isInstance)) {
            // A sort that stayed behind settles its ties by _id.
            fields.add(Bson.ID);
        }
        // A rule may have added a sort by a field that the caller never named.
        stages.stream()
                .filter(Stage.Sort.class::isInstance)
                .limit(1)
                .flatMap(sort -> ((Stage.Sort) sort).keys().keySet().stream())
                .filter(read.view().readable::contains)
                .forEach(fields::add);
        // An empty projection would keep everything.
        return plan.withProjected(
                fields.isEmpty() ? Set.of(read.view().rules.readable().getFirst()) : fields);
    }

    /** MongoDB rejects a path beside its own parent. */
    private static List<String> outermost(List<String> paths) {
        return paths.stream()
                .filter(path -> !FieldPaths.covered(paths, path.substring(0, Math.max(0, path.lastIndexOf('.')))))
                .toList();
    }
}

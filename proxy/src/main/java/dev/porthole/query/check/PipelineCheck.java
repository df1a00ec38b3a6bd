package dev.porthole.query.check;

import dev.porthole.command.Location;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import java.util.List;

/** A point in a pipeline under check: the documents there, the variables in reach, and where its steps go. */
public record PipelineCheck(
        CallCheck context, RowLineage stream, Variables variables, List<Stage> stages, int joinDepth) {
    static PipelineCheck start(CallCheck context, CollectionRead read, Variables variables, int joinDepth) {
        return new PipelineCheck(
                context, new RowLineage(read, context.stored(read.view()).shape), variables, read.stages, joinDepth);
    }

    public static PipelineCheck start(CallCheck context, String collection, Location at) {
        return start(context, context.read(collection, at), Variables.NONE, 0);
    }

    ClauseCheck work() {
        return new ClauseCheck(context, stream, variables);
    }

    /** Ends the pipeline: whatever is left of the stored documents is passed on. */
    public Shape finish() {
        stream.usesEverything();
        return stream.shape();
    }
}

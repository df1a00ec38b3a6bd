package dev.porthole.guard;

import dev.porthole.command.Location;
import java.util.List;

/** A point in a pipeline under check: the documents there, the variables in reach, and where its steps go. */
record Place(Context context, Stream stream, Variables variables, List<Step> steps, int joinDepth) {
    static Place start(Context context, Read read, Variables variables, int joinDepth) {
        return new Place(context, new Stream(read), variables, read.steps, joinDepth);
    }

    static Place start(Context context, String collection, Location at) {
        return start(context, context.read(collection, at), Variables.NONE, 0);
    }

    Work work() {
        return new Work(context, stream, variables);
    }

    /** Ends the pipeline: whatever is left of the stored documents is passed on. */
    Shape finish() {
        stream.usesEverything();
        return stream.shape();
    }
}

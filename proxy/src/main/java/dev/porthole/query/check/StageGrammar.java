package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;
import static java.util.Map.entry;

import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import java.util.Map;
import java.util.TreeSet;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** The stages of a pipeline. A new one is a new row; anything absent is refused. */
public final class StageGrammar {
    /** Checks a stage, adds its steps to the place, and moves the place's stream past it. */
    private interface Rule {
        void check(PipelineCheck place, BsonValue body, Location at);
    }

    private static final Map<String, Rule> STAGES = Map.ofEntries(
            entry("$match", RowStages::match),
            entry("$sort", RowStages::sort),
            entry("$limit", RowStages::limit),
            entry("$skip", RowStages::skip),
            entry("$sample", RowStages::sample),
            entry("$unwind", RowStages::unwind),
            entry("$redact", RowStages::redact),
            entry("$project", FieldStages::project),
            entry("$addFields", FieldStages::addFields),
            entry("$set", FieldStages::addFields),
            entry("$unset", FieldStages::unset),
            entry("$replaceRoot", FieldStages::replaceRoot),
            entry("$replaceWith", FieldStages::replaceWith),
            entry("$group", GroupStages::group),
            entry("$count", GroupStages::count),
            entry("$sortByCount", GroupStages::sortByCount),
            entry("$bucket", GroupStages::bucket),
            entry("$bucketAuto", GroupStages::bucketAuto),
            entry("$setWindowFields", WindowStages::setWindowFields),
            entry("$fill", WindowStages::fill),
            entry("$densify", WindowStages::densify),
            entry("$lookup", JoinStages::lookup),
            entry("$unionWith", JoinStages::unionWith),
            entry("$graphLookup", JoinStages::graphLookup),
            entry("$facet", JoinStages::facet));

    private StageGrammar() {}

    public static void check(PipelineCheck place, BsonValue pipeline, Location at) {
        BsonArray stages = Operands.array(pipeline, at, "stages, such as [{\"$match\": {...}}]");
        for (int i = 0; i < stages.size(); i++) {
            Location here = at.index(i);
            place.context().countStage(here);
            place.context().spend(place.stream().weight(), here);
            BsonDocument stage = Operands.document(stages.get(i), here, "{\"$match\": {...}}");
            if (stage.size() != 1) {
                throw new Refusal(here, "A stage has exactly one key, such as $match. Give each stage its own object.");
            }
            String name = stage.getFirstKey();
            Rule rule = STAGES.get(name);
            if (rule == null) {
                throw new Refusal(
                        here.key(name),
                        "The stage " + quote(name) + " is not available." + Names.suggest(name, STAGES.keySet())
                                + " Stages: " + String.join(", ", new TreeSet<>(STAGES.keySet())) + ".");
            }
            rule.check(place, stage.get(name, stage), here.key(name));
        }
    }
}

package dev.porthole.promise;

import dev.porthole.command.Tool;
import java.util.List;

/** Generates one call of any of the four tools. */
final class Queries {
    private final Dice dice;
    private final Draft draft;
    private final View view;
    private final Flow flow;

    private Queries(Draft draft) {
        this.draft = draft;
        dice = draft.dice;
        view = dice.pick(draft.views);
        flow = Flow.reading(draft, view, List.of());
    }

    static Query generate(List<View> views, double serverVersion, long seed) {
        Queries queries = new Queries(new Draft(new Dice(seed), views, serverVersion));
        return switch (queries.dice.below(20)) {
            case 0, 1 -> queries.plain(Tool.COUNT, "filter: " + queries.filter());
            case 2, 3 -> queries.distinct();
            case 4, 5, 6, 7, 8 -> queries.find();
            default -> queries.aggregate();
        };
    }

    private String filter() {
        if (view.filterable().contains(Pastes.FIELD) && dice.percent(5)) {
            return Pastes.filter(draft);
        }
        return dice.percent(25) ? "{}" : flow.filters().filter();
    }

    private Query distinct() {
        String field = draft.field(flow.shape, any -> true).orElseThrow().key();
        return plain(Tool.DISTINCT, "field: " + field + ", filter: " + filter());
    }

    private Query find() {
        String filter = filter();
        String arguments = "filter: " + filter;
        flow.thin("{$match: " + filter + "}");
        if (dice.percent(55)) {
            flow.sort(dice.percent(30));
        }
        if (flow.sortedBy > 0) {
            String stage = flow.stages.get(1);
            arguments += ", sort: " + stage.substring("{$sort: ".length(), stage.length() - 1);
        }
        if (dice.percent(50)) {
            arguments += ", projection: " + projection();
        }
        return plain(Tool.FIND, arguments);
    }

    private String projection() {
        // The mirror is a view where _id is hidden, and a view takes none of find's own projection operators.
        if (view.isReadable("_id") && dice.percent(15)) {
            List<Field> arrays = flow.shape.where(field -> field.kind().isArray() && field.isTopLevel());
            if (!arrays.isEmpty()) {
                Field array = dice.pick(arrays);
                List<Field> keys = flow.shape.children(array).stream()
                        .filter(Field::matchable)
                        .toList();
                String cut = keys.isEmpty() || !draft.strays(80)
                        ? "$slice: " + dice.of("1", "-1", "[1, 1]")
                        : "$elemMatch: {" + dice.pick(keys).name() + ": " + dice.of("{$ne: null}", "{$gte: 2}", "null")
                                + "}";
                return "{k: 1, " + array.key() + ": {" + cut + "}}";
            }
        }
        return new Stages(flow).projection().text();
    }

    private Query aggregate() {
        new Stages(flow).grow(4, dice.of(0, 1, 1, 2), false);
        if (dice.percent(25)) {
            flow.sort(dice.percent(30));
        }
        String whole = "pipeline: " + flow.text();
        Query.Window window = Query.Window.ALL;
        if (dice.percent(20)) {
            window = new Query.Window(dice.of(0, 0, 2), 1 + dice.below(6));
            if (window.skip() > 0) {
                flow.stages.add("{$skip: " + window.skip() + "}");
            }
            flow.stages.add("{$limit: " + window.limit() + "}");
        }
        return query(Tool.AGGREGATE, "pipeline: " + flow.text(), whole, window);
    }

    private Query plain(Tool tool, String arguments) {
        return query(tool, arguments, arguments, Query.Window.ALL);
    }

    private Query query(Tool tool, String arguments, String whole, Query.Window window) {
        return new Query(
                tool,
                view,
                arguments,
                whole,
                flow.stages.subList(0, flow.sortedBy),
                flow.ordered,
                window,
                tool != Tool.COUNT && dice.percent(10) ? 1 + dice.below(3) : 0,
                dice.percent(30) ? 2 + dice.below(5) : Caller.LARGEST_PAGE,
                draft.verdict,
                draft.certainty);
    }
}

package dev.porthole.promise;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Generates the stages that read another collection or hold pipelines of their own. */
record Joins(Flow flow, Draft draft, Dice dice) {
    void add(int depth, boolean noFacet) {
        View foreign = dice.pick(draft.views);
        switch (dice.below(noFacet ? 8 : 10)) {
            case 0, 1, 2, 3, 4 -> lookup(foreign, depth, noFacet);
            case 5 -> union(foreign, depth, noFacet);
            case 6, 7 -> graphLookup(foreign);
            default -> facet(depth);
        }
    }

    private Optional<Field> joinable(View view, Predicate<Field> test) {
        return draft.field(view.shape(), test.and(field -> view.showsAsStored(field.path())));
    }

    private boolean isSearchable(View view) {
        return view.storage() != Storage.TIME_SERIES || draft.supports(6.0);
    }

    private void lookup(View foreign, int depth, boolean noFacet) {
        List<String> options = new ArrayList<>(List.of("from: '" + foreign.name() + "'"));
        List<Field> variables = new ArrayList<>(flow.variables);
        Flow inner = Flow.reading(draft, foreign, variables);
        Kind kind = dice.of(Kind.INT, Kind.INT, Kind.TEXT, Kind.TEXT, Kind.ID, Kind.ANY);
        Predicate<Field> alike = field -> field.kind().element().fits(kind);
        Optional<Field> local = draft.field(flow.shape, alike.and(field -> !flow.shape.isBag(field)));
        Optional<Field> remote = joinable(foreign, alike);
        boolean byFields = local.isPresent() && remote.isPresent() && isSearchable(foreign) && dice.percent(60);
        if (byFields) {
            options.add("localField: " + local.get().key() + ", foreignField: "
                    + remote.get().key());
        }
        if (!byFields || dice.percent(35)) {
            if (local.isPresent() && dice.percent(70)) {
                Field variable = Field.computed(draft.fresh("v"), flow.shape.valueOf(local.get()));
                variables.add(variable);
                options.add(
                        "let: {" + variable.path() + ": " + flow.expressions().use(local.get()) + "}");
                draft.field(inner.shape, alike)
                        .ifPresent(field -> inner.thin("{$match: {$expr: {" + dice.of("$eq", "$eq", "$lt") + ": ["
                                + field.reference() + ", '$$" + variable.path() + "']}}}"));
            }
            if (dice.percent(80)) {
                // MongoDB 5.0.3 crashes on a $facet beneath a $lookup.
                new Stages(inner).grow(2, depth, noFacet || !draft.supports(7.0));
            }
            options.add("pipeline: " + inner.text());
        }
        String name = inner.arrayName();
        options.add("as: '" + name + "'");
        flow.map("{$lookup: {" + String.join(", ", options) + "}}", flow.shape.with(name, Kind.DOCUMENTS, inner.shape));
        if (dice.percent(35)) {
            boolean ordered = flow.ordered && inner.ordered;
            new Stages(flow).unwind(Field.computed(name, Kind.DOCUMENTS));
            flow.ordered = ordered;
        }
    }

    private void union(View foreign, int depth, boolean noFacet) {
        Flow inner = Flow.reading(draft, foreign, flow.variables);
        String stage = dice.of("'X'", "{coll: 'X'}").replace("X", foreign.name());
        if (dice.percent(65)) {
            new Stages(inner).grow(2, depth, noFacet);
            stage = "{coll: '" + foreign.name() + "', pipeline: " + inner.text() + "}";
        }
        List<Field> merged = new ArrayList<>();
        for (Field own : flow.shape.fields()) {
            List<Field> twin = inner.shape.where(field -> field.path().equals(own.path()));
            Kind other = twin.isEmpty() ? own.kind() : twin.get(0).kind();
            Kind kind = other == own.kind()
                    ? other
                    : other == Kind.INEXACT || own.kind() == Kind.INEXACT ? Kind.INEXACT : Kind.ANY;
            merged.add(new Field(own.path(), kind, own.matchable(), own.sortable(), false, false));
        }
        inner.shape
                .where(field -> !flow.shape.has(field.path()))
                .forEach(field -> merged.add(Field.computed(field.path(), field.kind())));
        flow.scatter("{$unionWith: " + stage + "}", new Shape(merged), List.of());
        if (dice.percent(20)) {
            // MongoDB moves this into the union, where a sparse index would lose rows of it.
            draft.field(flow.shape, Field::matchable)
                    .ifPresent(field -> flow.thin("{$match: {" + field.key() + ": {$gte: {$minKey: 1}}}}"));
        }
    }

    private void graphLookup(View foreign) {
        Kind kind = dice.of(Kind.INT, Kind.TEXT);
        Optional<Field> from = joinable(foreign, field -> field.kind().element() == kind);
        Optional<Field> to = joinable(foreign, field -> field.kind().element() == kind);
        if (from.isEmpty() || to.isEmpty()) {
            return;
        }
        if (foreign.isScoped() || foreign.storage() == Storage.TIME_SERIES) {
            if (!draft.strays(30)) {
                return;
            }
            draft.verdict = Query.Verdict.FORBIDDEN;
        } else if (!foreign.isReadable("_id")) {
            // It may repeat in a view, and across shards.
            draft.doubt();
        }
        draft.reads(foreign);
        Shape found = foreign.shape();
        String options = dice.maybe(50, ", maxDepth: " + dice.below(3));
        if (dice.percent(40)) {
            String depthField = dice.of("hops", "rank");
            options += ", depthField: '" + depthField + "'";
            found = found.with(Field.computed(depthField, Kind.INT));
        }
        if (draft.strays(40)) {
            options += ", restrictSearchWithMatch: " + new Filters(draft, foreign.shape(), List.of()).filter();
        } else if (dice.percent(40)) {
            // The restriction runs on stored documents, so that only their wholly readable fields are harmless.
            options += joinable(
                            foreign, field -> field.matchable() && field.kind().isScalar())
                    .map(field -> ", restrictSearchWithMatch: {" + field.key() + ": {" + dice.of("$ne", "$gte") + ": "
                            + field.kind().literal(dice) + "}}")
                    .orElse("");
        }
        String name = draft.fresh(Canonical.SET);
        // The search needs an _id, so that the mirror reads beneath the view that drops it.
        String source = Query.loose(foreign.name(), World.backing(foreign));
        String dropId = foreign.isReadable("_id") ? "" : Query.loose("", ", {$unset: '" + name + "._id'}");
        flow.map(
                "{$graphLookup: {from: '" + source + "', startWith: "
                        + flow.expressions().of(kind)
                        + ", connectFromField: " + from.get().key() + ", connectToField: "
                        + to.get().key()
                        + options + ", as: '" + name + "'}}" + dropId,
                flow.shape.with(name, Kind.DOCUMENTS, found));
        if (dice.percent(25)) {
            Field set = Field.computed(name, Kind.DOCUMENTS);
            flow.scatter("{$unwind: " + set.reference() + "}", flow.shape.retyped(set, Kind.OBJECT), List.of());
        }
    }

    private void facet(int depth) {
        List<String> facets = new ArrayList<>();
        Shape next = Shape.EMPTY;
        for (int i = dice.of(1, 2); i > 0; i--) {
            Flow inner = new Flow(draft, flow.shape, flow.key, flow.variables);
            inner.ordered = flow.ordered;
            while (inner.stages.isEmpty()) {
                new Stages(inner).grow(2, depth, true);
            }
            String name = draft.fresh(inner.ordered ? "f" : Canonical.BAG);
            facets.add(name + ": " + inner.text());
            next = next.with(name, Kind.DOCUMENTS, inner.shape);
        }
        flow.scatter("{$facet: {" + String.join(", ", facets) + "}}", next, List.of());
        flow.ordered = true;
    }
}

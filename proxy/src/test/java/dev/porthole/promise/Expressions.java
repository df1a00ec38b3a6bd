package dev.porthole.promise;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Generates aggregation expressions over one shape and the variables in scope. */
record Expressions(Draft draft, Shape shape, List<Field> variables) {
    private static final Pattern CHOICE = Pattern.compile("<\\[(.*?)]>");
    private static final Pattern HOLE = Pattern.compile("<([a-z]+)(!?)>");

    Kind anyKind() {
        return draft.operator(Operator.EXPRESSIONS, operator -> true).result();
    }

    String of(Kind kind) {
        return of(kind, draft.dice.of(0, 1, 1, 2));
    }

    /** Never a bare literal, which {@code $project} would read as an inclusion or an exclusion. */
    String computed(Kind kind) {
        String expression = of(kind);
        return expression.matches("(?s)'\\$.*|\\{\\$(?!number).*")
                ? expression
                : "{$ifNull: [" + expression + ", null]}";
    }

    private String of(Kind kind, int depth) {
        Dice dice = draft.dice;
        if (draft.strays(4)) {
            return stray();
        }
        if (kind == Kind.NUMBER && dice.percent(2)) {
            return draft.random(dice.of("{$rand: {}}", "{$toLong: '$$NOW'}"));
        }
        if (kind != Kind.SET && (depth <= 0 || dice.percent(10))) {
            return leaf(kind);
        }
        if (dice.percent(12)) {
            Optional<String> special = overDocuments(kind);
            if (special.isPresent()) {
                return special.get();
            }
        }
        return fill(
                draft.operator(Operator.EXPRESSIONS, row -> row.result().fits(kind))
                        .template(),
                depth - 1);
    }

    String fill(String template, int depth) {
        String chosen = CHOICE.matcher(template.replace("<in-order>", ""))
                .replaceAll(choice ->
                        Matcher.quoteReplacement(draft.dice.of(choice.group(1).split("\\|", -1))));
        return HOLE.matcher(chosen)
                .replaceAll(hole -> Matcher.quoteReplacement(
                        hole(hole.group(1), !hole.group(2).isEmpty(), depth)));
    }

    private String hole(String name, boolean neverNull, int depth) {
        if (name.equals("field")) {
            return reference(Kind.ANY).orElse("null");
        }
        Kind kind = name.equals("array")
                ? draft.dice.of(Kind.INTS, Kind.TEXTS, Kind.DOCUMENTS)
                : Kind.valueOf(name.toUpperCase(Locale.ROOT));
        String expression = of(kind, kind == Kind.DOCUMENTS ? 0 : depth);
        return neverNull ? "{$ifNull: [" + expression + ", " + kind.literal(draft.dice) + "]}" : expression;
    }

    private String leaf(Kind kind) {
        Dice dice = draft.dice;
        List<Field> bound =
                variables.stream().filter(it -> it.kind().fits(kind)).toList();
        if (!bound.isEmpty() && dice.percent(40)) {
            return "'$$" + dice.pick(bound).path() + "'";
        }
        Optional<String> reference = dice.percent(80) ? reference(kind) : Optional.empty();
        return reference.orElseGet(() -> kind.literal(dice));
    }

    Optional<String> reference(Kind kind) {
        boolean bags = draft.dice.percent(10);
        return draft.field(shape, field -> shape.valueOf(field).fits(kind) && (bags || !shape.isBag(field)))
                .map(this::use);
    }

    String use(Field field) {
        if (shape.isBag(field)) {
            draft.leaveOpen();
        }
        return field.reference();
    }

    /** The operators that name a field without a {@code $path}. */
    private Optional<String> overDocuments(Kind kind) {
        Dice dice = draft.dice;
        if (kind == Kind.INT) {
            return draft.field(shape, field -> field.kind().isArray() && !shape.isInArray(field))
                    .map(field -> "{$size: {$ifNull: [" + field.reference() + ", []]}}");
        }
        if (kind != Kind.ANY) {
            return Optional.empty();
        }
        return draft.field(shape, field -> !shape.isInArray(field)).map(parent -> {
            String input = use(parent);
            List<Field> children = shape.children(parent);
            if (children.isEmpty()) {
                return parent.isTopLevel() ? "{$getField: " + parent.key() + "}" : input;
            }
            String child = draft.strays(30)
                    ? dice.of("cost", "street")
                    : dice.pick(children).name();
            String template = parent.kind() == Kind.DOCUMENTS
                    ? dice.of(
                            "{$map: {input: IN, in: '$$this.CHILD'}}",
                            "{$filter: {input: IN, as: 'it', cond: {$gt: ['$$it.CHILD', null]}}}",
                            "{$reduce: {input: IN, initialValue: [], in: ['$$value', '$$this.CHILD']}}",
                            "{$let: {vars: {top: {$first: IN}}, in: '$$top.CHILD'}}",
                            draft.supports(5.2) ? "{$sortArray: {input: IN, sortBy: {CHILD: -1}}}" : "IN")
                    : dice.of(
                            "{$getField: {field: 'CHILD', input: IN}}",
                            "{$let: {vars: {it: IN}, in: '$$it.CHILD'}}",
                            "{$unsetField: {field: 'CHILD', input: IN}}");
            return template.replace("CHILD", child).replace("IN", input);
        });
    }

    private String stray() {
        Dice dice = draft.dice;
        if (dice.percent(25)) {
            return draft.forbidden(
                    "'$$ROOT'",
                    "'$$CURRENT.note'",
                    "{$meta: 'indexKey'}",
                    "'$$USER_ROLES'",
                    "{$function: {body: 'function() {}', args: [], lang: 'js'}}",
                    "{$let: {vars: {CURRENT: {rank: 1}}, in: 1}}",
                    "{$size: {$range: [0, 9000000]}}",
                    "{$reduce: {input: {$range: [0, 27]}, initialValue: 'a', in: {$concat: ['$$value', '$$value']}}}");
        }
        return dice.of(
                "{$getField: 'note'}",
                "{$getField: {$literal: 'rank'}}",
                "{$getField: {field: {$concat: ['no', 'te']}, input: '$address'}}",
                "{$getField: {field: 'street', input: '$address'}}",
                "{$toInt: " + leaf(Kind.ANY) + "}",
                "{$size: {$range: [0, {$multiply: [" + leaf(Kind.INT) + ", 3]}]}}",
                "{$add: [1, " + leaf(Kind.ANY) + "]}",
                "{$ifNull: ['$items.0.sku', '$address.0']}");
    }
}

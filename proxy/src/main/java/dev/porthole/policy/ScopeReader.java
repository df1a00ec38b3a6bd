package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.policy.Scope.Condition;
import dev.porthole.policy.Template.Fixed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads a {@code requiredFilter}. A claim may stand only where MongoDB compares with a value. */
final class ScopeReader {
    private static final String CLAIM = "$claim";
    private static final Set<String> LOGIC = Set.of("$and", "$or", "$nor");
    private static final Set<String> RANGES = Set.of("$gt", "$gte", "$lt", "$lte");
    private static final Set<String> LISTS = Set.of("$in", "$nin", "$all");
    private static final Map<String, String> LIST_FORMS = Map.of("$eq", "$in", "$ne", "$nin");
    private static final Set<String> SET_EXPRESSIONS = Set.of("$setIsSubset", "$setIntersection", "$setEquals");
    private static final Set<FieldType> WRITTEN_AS_TEXT = Set.of(FieldType.DATE, FieldType.OBJECT_ID, FieldType.UUID);
    private static final List<BsonValue> ANY_CLAIM = List.of(new BsonString("claim"));

    private final Node node;
    private final Map<String, FieldType> types;
    private final List<Condition> conditions = new ArrayList<>();

    private ScopeReader(Node node, Map<String, FieldType> types) {
        this.node = node;
        this.types = types;
    }

    static RequiredFilter read(Node node, Map<String, FieldType> types, BiConsumer<BsonDocument, Location> grammar) {
        ScopeReader reader = new ScopeReader(node, types);
        BsonDocument written = new BsonDocument();
        List<Template> clauses = new ArrayList<>();
        // Each clause is checked alone, so that a mistake in one does not hide those in the others.
        node.members().forEach((key, member) -> {
            BsonValue value = node.bson(Collections.singletonMap(key, member.value()));
            if (value instanceof BsonDocument clause) {
                written.putAll(clause);
                clauses.add(reader.checked(clause, grammar));
            } else if (value != null) {
                member.mistake("Expected a field or an operator here, as in {\"tenant\": \"acme\"}.");
            }
        });
        return new RequiredFilter(Template.merge(clauses), written, List.copyOf(reader.conditions));
    }

    private Template checked(BsonDocument clause, BiConsumer<BsonDocument, Location> grammar) {
        try {
            Template template = filter(clause, "", node.at());
            grammar.accept(template.fill(claim -> ANY_CLAIM).asDocument(), node.at());
            return template;
        } catch (Refusal refusal) {
            node.mistake(refusal.path(), refusal.reason());
            return RequiredFilter.NONE.template();
        }
    }

    private Template filter(BsonValue filter, String prefix, Location at) {
        if (!(filter instanceof BsonDocument clauses) || isClaim(filter)) {
            return constant(filter, at);
        }
        List<Template> members = new ArrayList<>();
        clauses.forEach((key, value) -> members.add(Template.member(key, clause(key, value, prefix, at.key(key)))));
        return Template.merge(members);
    }

    private Template clause(String key, BsonValue value, String prefix, Location at) {
        if (LOGIC.contains(key) && value instanceof BsonArray branches) {
            return Template.array(each(branches, at, (branch, place) -> filter(branch, prefix, place)));
        }
        if (key.startsWith("$")) {
            return key.equals("$expr") ? expression(value, at) : constant(value, at);
        }
        String path = prefix + key;
        if (isClaim(value)) {
            Claim claim = claim(value, path, "$eq", false, true, at);
            return values -> {
                List<BsonValue> readings = values.apply(claim);
                return readings.size() == 1 ? readings.get(0) : new BsonDocument("$in", new BsonArray(readings));
            };
        }
        return isOperators(value) ? operators(value.asDocument(), path, at) : literal(value, path, "$eq", at);
    }

    private Template operators(BsonDocument operators, String path, Location at) {
        List<Template> members = new ArrayList<>();
        operators.forEach((operator, operand) -> {
            Location place = at.key(operator);
            String listForm = LIST_FORMS.get(operator);
            if (listForm == null || !isClaim(operand)) {
                members.add(Template.member(operator, operand(operator, operand, path, place)));
                return;
            }
            Claim claim = claim(operand, path, operator, false, true, place);
            if (claim.type() == null && operators.containsKey(listForm)) {
                throw new Refusal(place, "Beside " + listForm + ", a claim needs a type. Add \"as\": \"string\".");
            }
            members.add(values -> {
                List<BsonValue> readings = values.apply(claim);
                return readings.size() == 1
                        ? new BsonDocument(operator, readings.get(0))
                        : new BsonDocument(listForm, new BsonArray(readings));
            });
        });
        return Template.merge(members);
    }

    private Template operand(String operator, BsonValue operand, String path, Location at) {
        if (RANGES.contains(operator) && isClaim(operand)) {
            Claim claim = claim(operand, path, operator, false, false, at);
            return values -> values.apply(claim).get(0);
        }
        if (RANGES.contains(operator) || LIST_FORMS.containsKey(operator)) {
            return literal(operand, path, operator, at);
        }
        if (LISTS.contains(operator) && isClaim(operand)) {
            return listed(operand, path, operator, at);
        }
        if (LISTS.contains(operator) && operand instanceof BsonArray elements) {
            return Template.concatenate(each(
                    elements,
                    at,
                    (element, place) -> isClaim(element)
                            ? listed(element, path, operator, place)
                            : Template.array(List.of(literal(element, path, operator, place)))));
        }
        boolean nested = operator.equals("$not") || operator.equals("$elemMatch");
        if (nested && operand instanceof BsonDocument inner && !isClaim(inner)) {
            return isOperators(inner) && !LOGIC.contains(inner.getFirstKey())
                    ? operators(inner, path, at)
                    : filter(inner, path + ".", at);
        }
        if (!Names.suggest(operator, List.of(CLAIM)).isEmpty()) {
            throw new Refusal(at, "Unknown operator. Did you mean \"" + CLAIM + "\"?");
        }
        conditions.add(new Condition(path, operator, null, null, null));
        return constant(operand, at);
    }

    private Template listed(BsonValue written, String path, String operator, Location at) {
        Claim claim = claim(written, path, operator, true, !operator.equals("$all"), at);
        return values -> new BsonArray(values.apply(claim));
    }

    /** Text is converted to a declared type, since {@code $ne} with the wrong type would hide nothing. */
    private Template literal(BsonValue value, String path, String operator, Location at) {
        FieldType type = types.get(path);
        BsonValue converted = value instanceof BsonString text && type != null && WRITTEN_AS_TEXT.contains(type)
                ? Claim.fromText(text.getValue(), type)
                : null;
        BsonValue compared = converted == null ? value : converted;
        conditions.add(new Condition(path, operator, compared, null, null));
        return constant(compared, at);
    }

    private Template expression(BsonValue expression, Location at) {
        String path = fieldPath(expression);
        if (path != null) {
            conditions.add(new Condition(path, "$expr", null, null, null));
        }
        if (expression instanceof BsonArray elements) {
            return Template.array(each(elements, at, this::expression));
        }
        if (!(expression instanceof BsonDocument document) || isClaim(document) || document.containsKey("$literal")) {
            return constant(expression, at);
        }
        List<Template> members = new ArrayList<>();
        document.forEach((key, value) -> {
            boolean compares = RANGES.contains(key)
                    || LIST_FORMS.containsKey(key)
                    || key.equals("$in")
                    || SET_EXPRESSIONS.contains(key);
            members.add(
                    compares && value instanceof BsonArray operands && operands.size() == 2
                            ? comparison(key, operands, at.key(key))
                            : Template.member(key, expression(value, at.key(key))));
        });
        return Template.merge(members);
    }

    /** In an expression, text that starts with "$" is a field path, so a claim goes inside {@code $literal}. */
    private Template comparison(String operator, BsonArray operands, Location at) {
        List<Template> sides = new ArrayList<>();
        for (int side = 0; side < 2; side++) {
            BsonValue operand = operands.get(side);
            BsonValue other = operands.get(1 - side);
            if (!isClaim(operand)) {
                sides.add(expression(operand, at.index(side)));
            } else if (LIST_FORMS.containsKey(operator) && !isClaim(other)) {
                Claim claim = claim(operand, fieldPath(other), operator, false, true, at.index(side));
                return equality(operator, side == 0 ? expression(other, at.index(1)) : sides.get(0), claim);
            } else {
                boolean members = operator.equals("$in") && side == 1;
                boolean list = members || SET_EXPRESSIONS.contains(operator);
                Claim claim = claim(operand, fieldPath(other), operator, list, members, at.index(side));
                sides.add(Template.member(
                        "$literal",
                        values -> list
                                ? new BsonArray(values.apply(claim))
                                : values.apply(claim).get(0)));
            }
        }
        return Template.member(operator, Template.array(sides));
    }

    private static Template equality(String operator, Template other, Claim claim) {
        return values -> {
            List<BsonValue> readings = values.apply(claim);
            boolean one = readings.size() == 1;
            BsonValue literal = new BsonDocument("$literal", one ? readings.get(0) : new BsonArray(readings));
            BsonDocument test =
                    new BsonDocument(one ? operator : "$in", new BsonArray(List.of(other.fill(values), literal)));
            return one || operator.equals("$eq") ? test : new BsonDocument("$not", new BsonArray(List.of(test)));
        };
    }

    private Claim claim(
            BsonValue written,
            @Nullable String path,
            String operator,
            boolean list,
            boolean everyReading,
            Location at) {
        BsonDocument keys = written.asDocument();
        for (String key : keys.keySet()) {
            if (!key.equals(CLAIM) && !key.equals("as")) {
                throw new Refusal(at.key(key), "Only \"as\" can stand beside " + CLAIM + ".");
            }
        }
        if (!(keys.get(CLAIM) instanceof BsonString name) || name.getValue().isBlank()) {
            throw new Refusal(at.key(CLAIM), "Expected the name of a claim, as in {\"$claim\": \"org\"}.");
        }
        FieldType type = path == null ? null : types.get(path);
        if (keys.containsKey("as")) {
            type = FieldTypes.named(keys.get("as") instanceof BsonString as ? as.getValue() : "", at.key("as"));
        } else if (type == FieldType.ARRAY) {
            type = null;
        }
        if (type != null && !Claim.TYPES.contains(type)) {
            throw new Refusal(at, "A claim cannot be of type " + type.label() + ".");
        }
        if (path != null) {
            conditions.add(new Condition(path, operator, null, name.getValue(), type));
        }
        return new Claim(new ClaimName(name.getValue()), type, list, everyReading);
    }

    private static Template constant(BsonValue value, Location at) {
        if (isClaim(value)) {
            throw new Refusal(
                    at,
                    "A claim can only be the value that a field is compared with, as in"
                            + " {\"tenant\": {\"$claim\": \"org\"}} or {\"team\": {\"$in\": {\"$claim\": \"teams\"}}}.");
        }
        if (value instanceof BsonDocument document) {
            document.forEach((key, member) -> constant(member, at.key(key)));
        } else if (value instanceof BsonArray elements) {
            each(elements, at, ScopeReader::constant);
        }
        return new Fixed(value);
    }

    private static List<Template> each(
            BsonArray elements, Location at, BiFunction<BsonValue, Location, Template> reader) {
        List<Template> templates = new ArrayList<>();
        for (BsonValue element : elements) {
            templates.add(reader.apply(element, at.index(templates.size())));
        }
        return templates;
    }

    private static boolean isClaim(BsonValue value) {
        return value instanceof BsonDocument document && document.containsKey(CLAIM);
    }

    private static boolean isOperators(BsonValue value) {
        return value instanceof BsonDocument document
                && !document.isEmpty()
                && document.getFirstKey().startsWith("$")
                && !document.containsKey("$ref");
    }

    private static @Nullable String fieldPath(BsonValue expression) {
        String text = expression instanceof BsonString string ? string.getValue() : "";
        return text.startsWith("$") && !text.startsWith("$$") ? text.substring(1) : null;
    }
}

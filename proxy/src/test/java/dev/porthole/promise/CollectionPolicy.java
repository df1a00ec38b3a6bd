package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Generates the policy of one collection: its ceiling, how the caller's role narrows it, and the view that results. */
record CollectionPolicy(String ceiling, String narrowing, View view) {
    private static final Map<Kind, String> TYPE_NAMES = Map.of(
            Kind.INT, "int",
            Kind.NUMBER, "number",
            Kind.DECIMAL, "decimal",
            Kind.TEXT, "string",
            Kind.DIGITS, "string",
            Kind.DATE, "date",
            Kind.ID, "objectId",
            Kind.UUID, "uuid",
            Kind.BOOL, "bool");

    static CollectionPolicy generate(Dice dice, String name, boolean withRole, Storage storage, boolean collated) {
        List<String> allowed = new ArrayList<>(List.of("k", Pastes.FIELD));
        int chance = dice.of(30, 70, 90);
        for (Field field : Schema.SHAPE.where(Field::isTopLevel)) {
            if (!Schema.NEVER_READABLE.contains(field.path()) && !field.path().equals("k")) {
                allow(dice, field, field.path().equals("_id") ? 65 : chance, allowed);
            }
        }
        List<String> filterable = dice.some(allowed, 85);
        List<String> sortable = dice.some(allowed, 80);
        Map<String, String> types = new LinkedHashMap<>();
        for (Field field : dice.some(Schema.FIELDS, dice.of(0, 60))) {
            if (View.anyCovers(allowed, field.path())
                    && TYPE_NAMES.containsKey(field.kind().element())
                    && !field.path().equals("mixed")) {
                types.put(field.path(), "'" + TYPE_NAMES.get(field.kind().element()) + "'");
            }
        }
        if (dice.percent(70)) {
            types.put(Pastes.FIELD, dice.pick(Pastes.TYPES));
        }
        List<RowScope> scopes = new ArrayList<>();
        String ceiling = "allowedFields: " + paths(allowed) + ", filterableFields: " + paths(filterable)
                + ", sortableFields: " + paths(sortable) + scope(dice, 65, scopes);

        List<String> readable = allowed;
        List<String> narrowing = new ArrayList<>();
        if (withRole && dice.percent(60)) {
            readable = Stream.concat(Stream.of("k"), dice.some(allowed, 80).stream())
                    .distinct()
                    .toList();
            narrowing.add("allowedFields: " + paths(readable));
        }
        Map<String, MaskModel> masks = new LinkedHashMap<>();
        Map<String, String> spelled = new LinkedHashMap<>();
        for (MaskModel mask : dice.some(List.of(MaskModel.values()), withRole ? 55 : 15)) {
            String path = dice.pick(mask.suits);
            if (View.anyCovers(readable, path) && masks.putIfAbsent(path, mask) == null) {
                spelled.put(path, mask.spelling);
            }
        }
        if (withRole) {
            narrowing.add("masks: " + object(spelled) + scope(dice, 40, scopes));
        } else {
            ceiling += ", masks: " + object(spelled);
        }
        scopes.forEach(scope -> types.putAll(scope.types()));
        if (!readable.contains("_id")) {
            types.compute("_id", (_, _) -> dice.percent(40) ? "'objectId'" : null);
        }
        ceiling += ", fieldTypes: " + object(types);
        View view = new View(
                name,
                readable,
                filterable.stream().filter(readable::contains).toList(),
                sortable.stream().filter(readable::contains).toList(),
                Set.copyOf(types.keySet()),
                masks,
                scopes,
                dice.of(0, 0, 10, 30),
                storage,
                collated);
        return new CollectionPolicy("{" + ceiling + "}", "{" + String.join(", ", narrowing) + "}", view);
    }

    private static void allow(Dice dice, Field field, int chance, List<String> allowed) {
        List<Field> children = Schema.SHAPE.children(field);
        if (!children.isEmpty() && dice.percent(75)) {
            children.forEach(child -> allow(dice, child, 65, allowed));
        } else if (dice.percent(chance)) {
            allowed.add(field.path());
        }
    }

    private static String scope(Dice dice, int chance, List<RowScope> scopes) {
        RowScope scope = RowScope.generate(dice);
        if (!dice.percent(chance)
                || scopes.stream().anyMatch(other -> other.field().equals(scope.field()))) {
            return "";
        }
        scopes.add(scope);
        return ", requiredFilter: " + scope.filter();
    }

    private static String paths(List<String> paths) {
        return paths.stream().map(path -> "'" + path + "'").collect(joining(", ", "[", "]"));
    }

    private static String object(Map<String, String> entries) {
        return entries.entrySet().stream()
                .map(entry -> "'" + entry.getKey() + "': " + entry.getValue())
                .collect(joining(", ", "{", "}"));
    }
}

package dev.porthole.query.check;

import dev.porthole.command.Location;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Checks a {@code $jsonSchema}, which names fields without a path and can see those that it does not name. */
final class SchemaCheck {
    private static final List<String> KEYWORDS = List.of(("additionalItems additionalProperties allOf anyOf bsonType"
                    + " dependencies description enum exclusiveMaximum exclusiveMinimum items maxItems maxLength"
                    + " maxProperties maximum minItems minLength minProperties minimum multipleOf not oneOf pattern"
                    + " patternProperties properties required title type uniqueItems")
            .split(" "));

    private final ClauseCheck work;

    SchemaCheck(ClauseCheck work) {
        this.work = work;
    }

    void check(BsonValue schema, Location at) {
        work.readsEverything();
        schema(schema, "", at);
    }

    /** @param prefix the object that the schema is about, or null where the query does not name it */
    private void schema(BsonValue value, @Nullable String prefix, Location at) {
        Operands.options(value, at, "$jsonSchema", List.of(), KEYWORDS).forEach((keyword, operand) -> {
            Location here = at.key(keyword);
            switch (keyword) {
                case "properties" ->
                    members(operand, here)
                            .forEach((name, schema) ->
                                    schema(schema, named(prefix, name, schema, here.key(name)), here.key(name)));
                case "patternProperties" ->
                    members(operand, here).forEach((name, schema) -> schema(schema, null, here.key(name)));
                case "dependencies" ->
                    members(operand, here).forEach((name, dependency) -> {
                        named(prefix, name, dependency, here.key(name));
                        if (dependency.isArray()) {
                            names(dependency, prefix, here.key(name));
                        } else {
                            schema(dependency, prefix, here.key(name));
                        }
                    });
                case "required" -> names(operand, prefix, here);
                case "additionalProperties" -> schemas(operand, null, here);
                case "additionalItems", "allOf", "anyOf", "items", "not", "oneOf" -> schemas(operand, prefix, here);
                default -> {}
            }
        });
    }

    private void schemas(BsonValue value, @Nullable String prefix, Location at) {
        if (value instanceof BsonArray schemas) {
            for (int i = 0; i < schemas.size(); i++) {
                schema(schemas.get(i), prefix, at.index(i));
            }
        } else if (!value.isBoolean()) {
            schema(value, prefix, at);
        }
    }

    private void names(BsonValue value, @Nullable String prefix, Location at) {
        for (BsonValue name : Operands.array(value, at, "field names")) {
            named(prefix, Operands.string(name, at, "a field name"), name, at);
        }
    }

    private @Nullable String named(@Nullable String prefix, String name, BsonValue schema, Location at) {
        if (prefix == null) {
            return null;
        }
        Field field = work.locate(prefix + name, at);
        if (!(schema instanceof BsonDocument parent && parent.containsKey("properties"))) {
            work.requireFilterable(field, at);
        }
        return prefix + name + ".";
    }

    private static BsonDocument members(BsonValue value, Location at) {
        return Operands.document(value, at, "{\"status\": {\"bsonType\": \"string\"}}");
    }
}

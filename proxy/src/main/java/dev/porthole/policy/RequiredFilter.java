package dev.porthole.policy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;

/** The scope that a policy file declares. */
record RequiredFilter(Template template, BsonDocument written, List<Condition> conditions) implements Scope {
    static final RequiredFilter NONE =
            new RequiredFilter(new Template.Fixed(new BsonDocument()), new BsonDocument(), List.of());

    @Override
    public boolean isEmpty() {
        return written.isEmpty();
    }

    @Override
    public BsonDocument bind(Map<String, ?> claims) {
        return template.fill(claim -> claim.values(claims)).asDocument();
    }

    RequiredFilter and(RequiredFilter other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        return new RequiredFilter(
                Template.member("$and", Template.array(List.of(template, other.template))),
                new BsonDocument("$and", new BsonArray(List.of(written, other.written))),
                Stream.concat(conditions.stream(), other.conditions.stream()).toList());
    }

    /** A scope must stay out of logs, also when the rules that hold it are printed. */
    @Override
    public String toString() {
        return isEmpty() ? "unscoped" : "scoped";
    }
}

package dev.porthole.query.growth;

import java.util.List;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The few texts that an expression can give, such as a pattern built from each word of a list in the query. */
final class KnownTexts {
    private static final int MAX_CHARACTERS = 20_000;

    private KnownTexts() {}

    /** Empty where they are not known. */
    static List<String> of(BsonValue expression, Function<String, List<String>> ofVariable, GrowthBudget budget) {
        if (expression instanceof BsonString string) {
            String text = string.getValue();
            if (text.startsWith("$$")) {
                return ofVariable.apply(text.substring(2));
            }
            return text.startsWith("$") ? List.of() : List.of(text);
        } else if (expression instanceof BsonDocument call && call.get("$concat") instanceof BsonArray parts) {
            List<String> texts = List.of("");
            for (BsonValue part : parts) {
                texts = joined(texts, of(part, ofVariable, budget));
                budget.spendEffort(characters(texts));
            }
            return texts;
        }
        return List.of();
    }

    /** Those of any item, if the expression is a list of plain texts. */
    static List<String> ofItems(BsonValue list) {
        if (list instanceof BsonArray items
                && items.stream()
                        .allMatch(item -> item instanceof BsonString text
                                && !text.getValue().startsWith("$"))) {
            return items.stream().map(item -> item.asString().getValue()).toList();
        }
        return List.of();
    }

    static long characters(List<String> texts) {
        return texts.stream().mapToLong(text -> text.length() + 1L).sum();
    }

    private static List<String> joined(List<String> starts, List<String> ends) {
        if (starts.isEmpty() || characters(starts) * ends.size() + characters(ends) * starts.size() > MAX_CHARACTERS) {
            return List.of();
        }
        return starts.stream()
                .flatMap(start -> ends.stream().map(start::concat))
                .toList();
    }
}

package dev.porthole.policy;

import java.util.List;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** A part of a filter that has holes for claims. */
interface Template {
    BsonValue fill(Function<Claim, List<BsonValue>> values);

    /** A part without holes, which every call shares. */
    record Fixed(BsonValue value) implements Template {
        @Override
        public BsonValue fill(Function<Claim, List<BsonValue>> values) {
            return value;
        }
    }

    /** Joins documents that have no key in common. */
    static Template merge(List<Template> documents) {
        if (documents.size() == 1) {
            return documents.get(0);
        }
        return foldIfFixed(documents, values -> {
            BsonDocument merged = new BsonDocument();
            for (Template document : documents) {
                merged.putAll(document.fill(values).asDocument());
            }
            return merged;
        });
    }

    static Template member(String key, Template value) {
        return foldIfFixed(List.of(value), values -> new BsonDocument(key, value.fill(values)));
    }

    static Template array(List<Template> elements) {
        return foldIfFixed(elements, values -> {
            BsonArray array = new BsonArray(elements.size());
            for (Template element : elements) {
                array.add(element.fill(values));
            }
            return array;
        });
    }

    static Template concatenate(List<Template> arrays) {
        return foldIfFixed(arrays, values -> {
            BsonArray joined = new BsonArray();
            for (Template array : arrays) {
                joined.addAll(array.fill(values).asArray());
            }
            return joined;
        });
    }

    private static Template foldIfFixed(List<Template> parts, Template whole) {
        for (Template part : parts) {
            if (!(part instanceof Fixed)) {
                return whole;
            }
        }
        return new Fixed(whole.fill(claim -> List.of()));
    }
}

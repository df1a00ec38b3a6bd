package dev.porthole.promise;

import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Makes what one twin stores, by changing all that the view hides.
 *
 * @param poisoned whether hidden values are of types that make expressions throw
 */
record Twin(View view, Dice dice, boolean poisoned) {
    /** @param multikey whether a document out of scope has an array where the others have none */
    List<BsonDocument> store(List<BsonDocument> originals, boolean multikey) {
        List<BsonDocument> stored = new ArrayList<>();
        if (multikey && view.isScoped()) {
            stored.add(outOfScope(dice.pick(originals), 0)
                    .append("n", new BsonArray(List.of(new BsonInt32(dice.below(6)), secret("n")))));
        }
        for (BsonDocument original : originals) {
            if (view.isScoped() && dice.percent(poisoned ? 60 : 20)) {
                stored.add(outOfScope(dice.pick(originals), stored.size()));
            }
            BsonDocument document = varyFields(original, "");
            for (RowScope scope : view.scopes()) {
                boolean hidden = !view.isReadable(scope.field());
                document.put(
                        scope.field(),
                        hidden ? Notation.value(dice.pick(scope.inside())) : original.get(scope.field()));
            }
            int id = original.getInt32("_id").getValue();
            // A hidden _id keeps its order in both twins only where the policy lets rows rank by it.
            int rank = poisoned && !view.typed().contains("_id") ? 200 - id : 100 + id;
            document.put("_id", view.isReadable("_id") ? new BsonInt32(id) : secret(poisoned + "-" + rank));
            if (!view.show(document).equals(view.show(original))) {
                throw new IllegalStateException("The twin shows " + document + " unlike " + original);
            }
            stored.add(document);
        }
        stored.forEach(document -> document.put("rank", new BsonInt32(dice.below(1000))));
        return stored;
    }

    private BsonDocument outOfScope(BsonDocument like, int position) {
        BsonDocument document = like.clone();
        for (String name : like.keySet()) {
            if (poisoned && !Schema.SCOPING.contains(name) && dice.percent(50)) {
                document.put(name, secret(name));
            }
        }
        RowScope broken = dice.pick(view.scopes());
        return document.append(broken.field(), Notation.value(dice.pick(broken.outside())))
                .append("_id", new BsonInt32(poisoned ? -1 - position : 1000 + position));
    }

    private BsonDocument varyFields(BsonDocument original, String prefix) {
        BsonDocument varied = new BsonDocument();
        original.forEach((name, value) -> {
            String path = prefix + name;
            if (view.isReadable(path) || view.isPartlyReadable(path)) {
                varied.put(name, vary(value, path));
            } else if (dice.percent(85)) {
                varied.put(name, dice.percent(40) ? value : poisoned ? secret(name) : new BsonInt32(dice.below(6)));
            }
        });
        if (!prefix.isEmpty() && !view.isReadable(prefix + "0") && poisoned && dice.percent(30)) {
            varied.put("0", Notation.value("{sku: 'ab', qty: 1, city: 'ab', zone: 1}"));
        }
        return varied;
    }

    private BsonValue vary(BsonValue value, String path) {
        if (view.masks().containsKey(path)) {
            return view.masks().get(path).disguise(value, dice);
        }
        if (value.isDocument()) {
            return varyFields(value.asDocument(), path + ".");
        }
        if (value.isArray()) {
            BsonArray varied = new BsonArray();
            for (BsonValue element : value.asArray()) {
                if (poisoned && !view.isReadable(path) && dice.percent(25)) {
                    varied.add(secret("element"));
                }
                varied.add(vary(element, path));
            }
            return varied;
        }
        return view.isReadable(path) || !poisoned ? value : secret("scalar");
    }

    private static BsonString secret(String what) {
        return new BsonString(Canonical.SECRET + "-" + what);
    }
}

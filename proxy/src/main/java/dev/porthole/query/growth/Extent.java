package dev.porthole.query.growth;

import dev.porthole.query.growth.KnownTexts.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How large a value can be: as text, as an array and as an object, since it may be any of them. */
final class Extent {
    /** What MongoDB needs in memory for any value, and beyond that for an object. */
    static final int VALUE_BYTES = 16;

    private static final int OBJECT_BYTES = 128;

    /** A part that is more intricate than this keeps only its totals, which keeps every walk short. */
    private static final int MAX_NODES = 2000;

    private static final int MAX_DEPTH = 24;

    static final Amount STORED_LENGTH = new Amount(1, 50);
    static final Amount SCALAR_AS_TEXT = Amount.of(24);
    private static final Amount STORED_AS_TEXT = new Amount(1, 24);
    static final Extent SCALAR = totals(Amount.ZERO, Amount.ZERO, 0);
    static final Extent STORED = opaque(
            new Amount(1, 256),
            Source.STORED,
            STORED_LENGTH,
            opaque(new Amount(1, 64), Source.STORED, new Amount(1, 5), null, STORED_AS_TEXT, 0),
            STORED_AS_TEXT,
            0);
    static final Extent STORED_ROW = new Extent(Amount.ZERO, STORED_LENGTH, SCALAR, Map.of(), Amount.ONE, STORED);

    /** Its bytes as text. Of an opaque value, its bytes as anything. */
    private final Amount bytes;

    /** What it can be as text. Of an opaque value also what its fields can be, so a mere list has none. */
    private final KnownTexts texts;

    /** Its bytes when it is a number or a date that is printed. */
    private final Amount digits;

    private final Amount length;

    /** Null where an item can be as large as the value itself. */
    private final @Nullable Extent item;

    private final Map<String, Extent> fields;
    private final Amount otherFields;

    /** Any field beyond the known ones. Null where the value is opaque: only its totals are known. */
    private final @Nullable Extent other;

    /** The nesting that its parts do not show: all of an opaque value's, and else what was set in arrays within arrays. */
    private final double levels;

    private final double nesting;
    private final Amount size;
    private final Amount longest;
    private final int nodes;
    private final int depth;

    private Extent(
            Amount bytes,
            Amount length,
            @Nullable Extent item,
            Map<String, Extent> fields,
            Amount otherFields,
            @Nullable Extent other) {
        this(bytes, anyTextOf(bytes), SCALAR_AS_TEXT, length, item, fields, otherFields, other, 0);
    }

    private Extent(
            Amount bytes,
            KnownTexts texts,
            Amount digits,
            Amount length,
            @Nullable Extent item,
            Map<String, Extent> fields,
            Amount otherFields,
            @Nullable Extent other,
            double levels) {
        this.levels = levels;
        this.bytes = bytes;
        this.texts = texts;
        this.digits = digits;
        this.length = length;
        this.item = item == null ? null : item.simplified();
        this.fields = fields;
        this.otherFields = otherFields;
        this.other = other == null ? null : other.simplified();
        Amount asObject = Amount.ZERO;
        Amount most = length.max(otherFields.plus(fields.size()));
        int count = 1;
        int deepest = 0;
        double inside = 0;
        for (Map.Entry<String, Extent> field : fields.entrySet()) {
            Extent part = field.getValue().simplified();
            field.setValue(part);
            asObject = asObject.plus(part.size).plus(field.getKey().length());
            most = most.max(part.longest);
            count += part.nodes;
            deepest = Math.max(deepest, part.depth);
            inside = Math.max(inside, part.nesting);
        }
        for (Extent part : new @Nullable Extent[] {this.item, this.other}) {
            if (part != null) {
                most = most.max(part.longest);
                count += part.nodes;
                deepest = Math.max(deepest, part.depth);
                inside = Math.max(inside, part.nesting);
            }
        }
        Amount total = bytes.plus(VALUE_BYTES);
        if (this.other != null && this.item != null) {
            asObject = asObject.plus(otherFields.times(this.other.size));
            total = total.max(asObject.isZero() ? asObject : asObject.plus(OBJECT_BYTES))
                    .max(length.times(this.item.size).plus(VALUE_BYTES));
        }
        this.nesting = other == null ? levels : Math.max(levels, inside + 1);
        this.size = total;
        this.longest = most;
        this.nodes = count;
        this.depth = deepest + 1;
    }

    private static KnownTexts anyTextOf(Amount bytes) {
        return bytes.isZero() ? Source.NONE : Source.ANY;
    }

    static Extent text(Amount bytes) {
        return text(bytes, Source.ANY);
    }

    static Extent text(Amount bytes, KnownTexts texts) {
        return opaque(bytes, texts, Amount.ZERO, null, Amount.ZERO, 0);
    }

    /** A list whose items together take fewer bytes than their number and the largest of them would tell. */
    static Extent opaqueList(Amount bytes, Amount length, Extent item) {
        return opaque(bytes, Source.NONE, length, item, SCALAR_AS_TEXT, item.nesting + 1);
    }

    private static Extent opaque(
            Amount bytes, KnownTexts texts, Amount length, @Nullable Extent item, Amount digits, double levels) {
        return new Extent(bytes, texts, digits, length, item, Map.of(), Amount.ZERO, null, levels);
    }

    /** A value of which only the totals are known. */
    static Extent totals(Amount bytes, Amount length, double nesting) {
        return opaque(bytes, anyTextOf(bytes), length, null, SCALAR_AS_TEXT, nesting);
    }

    /** Adds nothing but its nesting to a value that may be this one. */
    private static Extent nested(double levels) {
        return opaque(Amount.ZERO, Source.NONE, Amount.ONE, null, Amount.ZERO, levels);
    }

    static Extent array(Amount length, Extent item) {
        return length.isZero() ? SCALAR : new Extent(Amount.ZERO, length, item, Map.of(), Amount.ZERO, SCALAR);
    }

    /** Where little is known of the items, their sizes add up, so that wrapping a value is not taken for doubling it. */
    static Extent list(List<Extent> items) {
        Extent any = OperatorGrowth.any(items);
        Amount count = Amount.of(items.size());
        return items.stream().anyMatch(item -> item.other == null && !item.length.isZero())
                ? opaqueList(items.stream().map(Extent::size).reduce(Amount.ZERO, Amount::plus), count, any)
                : array(count, any);
    }

    static Extent object(Map<String, Extent> fields) {
        return new Extent(Amount.ZERO, Amount.ZERO, SCALAR, new HashMap<>(fields), Amount.ZERO, SCALAR);
    }

    /** An object whose names are computed. {@code entry} bounds a name and its value, and {@code nesting} the value. */
    static Extent object(Amount count, Extent entry, double nesting) {
        return new Extent(
                Amount.ZERO,
                Amount.ZERO,
                SCALAR,
                Map.of(),
                count,
                entry.totals().withLevels(nesting));
    }

    /** Its bytes, with a part that is shared counted each time, as comparing or sending it would. */
    Amount size() {
        return size;
    }

    Amount textBytes() {
        return bytes;
    }

    KnownTexts texts() {
        return texts;
    }

    /** Its texts where a number or a date is printed as well. */
    KnownTexts coercedTexts() {
        return digits.isZero() ? texts : texts.or(Source.STORED);
    }

    /** JSON spells out the names and the shape that the query gave a value. */
    KnownTexts printedTexts() {
        return !width().isZero() && mayBeMadeScalar() ? Source.ANY : coercedTexts();
    }

    /** The same, where any text may stand for each that it holds. */
    Extent withAnyTexts() {
        if (this == SCALAR) {
            return this;
        }
        Map<String, Extent> changed = new HashMap<>(fields);
        changed.replaceAll((_, field) -> field.withAnyTexts());
        return new Extent(
                bytes,
                texts == Source.NONE ? anyTextOf(bytes) : Source.ANY,
                digits,
                length,
                item == null ? null : item.withAnyTexts(),
                changed,
                otherFields,
                other == null ? null : other.withAnyTexts(),
                levels);
    }

    /** Its bytes where a text is expected and a number or a date is taken as well. */
    Amount coercedBytes() {
        return bytes.max(digits);
    }

    /** An array or an object is printed as JSON, whose escapes double at each printing. */
    Amount printedBytes() {
        if (width().isZero()) {
            return coercedBytes();
        }
        Amount json = size.times(2);
        return mayBeMadeScalar() ? json : new Amount(bytes.made(), json.assumed());
    }

    private boolean mayBeMadeScalar() {
        return !SCALAR_AS_TEXT.exceeds(digits);
    }

    /** The most text that the query itself can have put in one place, at any depth. */
    double longestText() {
        double most = Math.max(ownBytes().made(), item == null ? 0 : item.longestText());
        for (Extent field : fields.values()) {
            most = Math.max(most, field.longestText());
        }
        return Math.max(most, other == null ? 0 : other.longestText());
    }

    /** Its bytes as anything but a list. */
    private Amount ownBytes() {
        return texts == Source.NONE && item != null ? Amount.ZERO : bytes;
    }

    /** How many texts and other single values the query can have put in it, at any depth. */
    double leaves() {
        double inItems = item == null ? 0 : length.made() * item.leaves();
        if (other == null) {
            double own = length.isZero() ? 1 : Math.floor(ownBytes().made() / VALUE_BYTES);
            return Math.max(1, Math.max(own, Math.min(inItems, values().made())));
        }
        double inFields = otherFields.made() * other.leaves();
        for (Extent field : fields.values()) {
            inFields += field.leaves();
        }
        return Math.max(1, Math.max(inFields, inItems));
    }

    Amount length() {
        return length;
    }

    /** The most fields that it has as an object. */
    Amount width() {
        return length.plus(otherFields).plus(fields.size());
    }

    /** The work of one walk over this description. */
    int nodes() {
        return nodes;
    }

    /** How many levels of arrays and objects the query can have put in it, above those of stored values. */
    double nesting() {
        return nesting;
    }

    Extent item() {
        Extent known = knownItem();
        return other != null && levels > 1 && !known.length.isZero() ? known.or(nested(levels - 1)) : known;
    }

    /** An item as a path sees it, which does not enter an array within an array. */
    private Extent knownItem() {
        return item != null ? item : anyPart();
    }

    private Extent other() {
        return other != null ? other : anyPart();
    }

    private Extent anyPart() {
        return length.isZero() ? SCALAR : withLevels(Math.max(0, levels - 1));
    }

    private Extent withLevels(double count) {
        return count == levels
                ? this
                : new Extent(bytes, texts, digits, length, item, new HashMap<>(fields), otherFields, other, count);
    }

    private Amount otherFields() {
        return other != null ? otherFields : length.isZero() ? Amount.ZERO : Amount.ONE;
    }

    /** One step of a path, which passes through arrays. */
    Extent field(String name) {
        if (isListOfKnownItems()) {
            Extent each = knownItem().field(name);
            return opaque(bytes, texts, length, each, SCALAR_AS_TEXT, each.nesting + 1);
        }
        Extent own = fields.getOrDefault(name, other());
        if (other == null || knownItem() == SCALAR) {
            return own;
        }
        Extent each = knownItem().field(name);
        // What may as well be one stored object must not grow each time that a field of it is read and set again.
        boolean mayBeOneObject = own != SCALAR && length.made() <= 1;
        return own.or(mayBeOneObject ? opaqueList(each.size.plus(-VALUE_BYTES), length, each) : array(length, each));
    }

    /** Whether it is opaque, yet has items whose fields are not like the items themselves. */
    private boolean isListOfKnownItems() {
        return other == null && item != null && (item.other != null || item.isListOfKnownItems());
    }

    Extent at(String path) {
        Extent value = this;
        for (String name : path.split("\\.", -1)) {
            value = value.field(name);
        }
        return value;
    }

    /** Changes what is at a path that passes through objects only. */
    Extent replacing(String path, Extent value) {
        int dot = path.indexOf('.');
        String name = dot < 0 ? path : path.substring(0, dot);
        if (dot < 0) {
            return with(Map.of(name, value));
        }
        Extent parent = fields.getOrDefault(name, other());
        Extent changed = parent.replacing(path.substring(dot + 1), value);
        // Where the parent is an array after all, it stays as it is.
        return with(Map.of(name, changed.or(array(parent.length, parent.item()))));
    }

    /** Any one of its names or values. */
    Extent anyField() {
        Extent any = other();
        for (Map.Entry<String, Extent> field : fields.entrySet()) {
            any = any.or(field.getValue()).or(text(Amount.of(field.getKey().length())));
        }
        return any;
    }

    /** What {@code $unwind} leaves of it. */
    Extent unwound() {
        if (other != null) {
            return item().or(new Extent(
                    ownBytes(),
                    texts,
                    SCALAR_AS_TEXT,
                    Amount.ZERO,
                    SCALAR,
                    new HashMap<>(fields),
                    otherFields,
                    other,
                    0));
        }
        Extent any = item().or(opaque(ownBytes(), texts, Amount.ZERO, null, digits, 0));
        // An object stays as deep as it is.
        return any.length.isZero() || levels == 0 ? any : any.or(nested(levels));
    }

    /** How often a projection of this row reaches the end of a path: once for each item of the arrays on the way. */
    Amount places(String path) {
        int dot = path.indexOf('.');
        return dot < 0
                ? Amount.ONE
                : fields.getOrDefault(path.substring(0, dot), other()).placesInItems(path.substring(dot + 1));
    }

    private Amount placesInItems(String path) {
        return other == null
                ? values()
                : places(path).max(length.times(knownItem().placesInItems(path)));
    }

    /** How many values an opaque one can hold, at any depth. */
    private Amount values() {
        return length.isZero() ? Amount.ONE : size.times(1.0 / VALUE_BYTES);
    }

    /** How many objects it can be and hold, at any depth. */
    Amount objects() {
        if (other == null) {
            boolean listsScalars =
                    texts == Source.NONE && item != null && item.objects().isZero();
            return length.isZero() || listsScalars ? Amount.ZERO : values();
        }
        Amount count = otherFields.times(other.objects()).plus(1);
        for (Extent field : fields.values()) {
            count = count.plus(field.objects());
        }
        return count.max(length.times(knownItem().objects()));
    }

    /** Itself or any value inside it, as an object. */
    Extent anyObject() {
        if (other == null) {
            return length.made() > 1 ? totals() : item == null ? this : or(item.anyObject());
        }
        Extent any = new Extent(Amount.ZERO, Amount.ZERO, SCALAR, new HashMap<>(fields), otherFields, other)
                .or(other.anyObject())
                .or(knownItem().anyObject());
        for (Extent field : fields.values()) {
            any = any.or(field.anyObject()).simplified();
        }
        return any;
    }

    /** The same, once its own bytes of text, items or fields are counted. Of an opaque value that tells nothing. */
    Extent atMost(double most) {
        return withCounts(amount -> amount.atMost(most));
    }

    /** As long as such a count lets it be, in each form that it can have. */
    Extent stretched(double most) {
        return withCounts(amount -> amount.isZero() ? amount : Amount.of(most));
    }

    private Extent withCounts(UnaryOperator<Amount> rule) {
        return other == null && !length.isZero()
                ? this
                : new Extent(
                        rule.apply(bytes),
                        texts,
                        digits,
                        rule.apply(length),
                        item,
                        new HashMap<>(fields),
                        rule.apply(otherFields),
                        other,
                        levels);
    }

    /** Sets dotted paths, as {@code $addFields} does: in each item of an array on the way. */
    Extent with(Map<String, Extent> paths) {
        Map<String, Extent> changed = new HashMap<>(fields);
        Map<String, Map<String, Extent>> nested = new HashMap<>();
        paths.forEach((path, value) -> {
            int dot = path.indexOf('.');
            if (dot < 0) {
                changed.put(path, value);
            } else {
                nested.computeIfAbsent(path.substring(0, dot), name -> new HashMap<>())
                        .put(path.substring(dot + 1), value);
            }
        });
        nested.forEach((name, rest) ->
                changed.put(name, fields.getOrDefault(name, other()).withInItems(rest)));
        return new Extent(Amount.ZERO, length, SCALAR, changed, otherFields(), other());
    }

    private Extent withInItems(Map<String, Extent> paths) {
        if (length.isZero()) {
            return with(paths);
        }
        Extent any = this;
        Amount count = Amount.ONE;
        for (Extent level = this; level != null; level = level.item) {
            any = any.or(level);
            boolean hidesLevels = level.other == null && level.item == null && level.length.made() > 1;
            count = count.times(level.length.max(hidesLevels ? level.values() : Amount.ONE));
        }
        Extent object = any.with(paths);
        boolean holdsArrays =
                knownItem().length.made() > 1 || knownItem().knownItem().length.made() > 1;
        Extent each = holdsArrays
                ? object.or(knownItem()).totals()
                : new Extent(
                        Amount.ZERO,
                        knownItem().length,
                        knownItem().knownItem(),
                        object.fields,
                        object.otherFields,
                        object.other);
        // A stored parent is far more often an object than an array.
        Amount items = count.asPart().asPart().asPart();
        Extent result = new Extent(Amount.ZERO, items, each, object.fields, object.otherFields, object.other);
        if (knownItem().length.isZero()) {
            return result;
        }
        // The paths are set beneath all the arrays that lie within each other.
        boolean isOpaque = item == null || (item.other == null && item.levels > 0);
        double beneath = isOpaque ? nesting + SCALAR.with(paths).nesting : arrayLevels() + object.nesting;
        return result.withLevels(Math.max(levels, beneath));
    }

    private double arrayLevels() {
        return item == null ? levels : length.isZero() ? 0 : 1 + item.arrayLevels();
    }

    /** As {@code $mergeObjects} gives it. */
    static Extent merged(List<Extent> objects) {
        Map<String, Extent> fields = new HashMap<>();
        Amount length = Amount.ZERO;
        Amount otherFields = Amount.ZERO;
        Extent other = SCALAR;
        for (Extent object : objects) {
            object.fields.forEach((name, field) -> fields.merge(name, field, Extent::or));
            length = length.max(object.length);
            otherFields = otherFields.plus(object.otherFields());
            other = other.or(object.other());
        }
        Extent any = other;
        fields.replaceAll((name, field) -> field.or(any));
        return new Extent(Amount.ZERO, length, SCALAR, fields, otherFields, other);
    }

    /** The merger of so many values like this one. */
    Extent merged(Amount count) {
        return new Extent(
                Amount.ZERO,
                length,
                SCALAR,
                new HashMap<>(fields),
                otherFields().times(count),
                other());
    }

    /** A value that is either this or the other. */
    Extent or(Extent another) {
        if (another == this || (another == SCALAR && mayBeMadeScalar())) {
            return this;
        }
        return this == SCALAR && another.mayBeMadeScalar() ? another : combine(another, Amount::max, Math::max);
    }

    Extent asPart() {
        return combine(this, (amount, same) -> amount.asPart(), Math::max);
    }

    Extent continued(Extent before, Amount steps) {
        return combine(
                before,
                (now, earlier) -> now.continued(earlier, steps),
                (now, earlier) -> now + Math.max(0, now - earlier) * steps.assumed());
    }

    boolean covers(Extent another) {
        // Named fields can multiply while no count or length does.
        return !another.size.exceeds(size) && coversParts(another, Amount::exceeds);
    }

    /** Whether no part of the other is nested deeper than the same part of this one. */
    boolean isAsDeepAs(Extent another) {
        return coversParts(another, (_, _) -> false);
    }

    private boolean coversParts(Extent another, BiPredicate<Amount, Amount> exceeds) {
        boolean[] exceeded = {false};
        combine(
                another,
                (mine, theirs) -> {
                    exceeded[0] |= exceeds.test(theirs, mine);
                    return mine;
                },
                (mine, theirs) -> {
                    exceeded[0] |= theirs > mine;
                    return mine;
                });
        return !exceeded[0];
    }

    /** The same, with nothing known of its parts. */
    Extent totals() {
        return other == null && item == null ? this : totals(size.plus(-VALUE_BYTES), longest, nesting);
    }

    private Extent simplified() {
        return nodes > MAX_NODES || depth > MAX_DEPTH ? totals() : this;
    }

    private Extent combine(Extent that, BinaryOperator<Amount> rule, DoubleBinaryOperator nestingRule) {
        if (this == SCALAR && that == SCALAR) {
            return SCALAR;
        }
        Amount bothBytes = rule.apply(bytes, that.bytes);
        Amount bothDigits = rule.apply(digits, that.digits);
        Amount bothLengths = rule.apply(length, that.length);
        double bothNestings = nestingRule.applyAsDouble(nesting, that.nesting);
        if (other == null && that.other == null) {
            boolean hasItem = item != null || that.item != null;
            return opaque(
                    bothBytes,
                    texts.or(that.texts),
                    bothLengths,
                    hasItem ? knownItem().combine(that.knownItem(), rule, nestingRule) : null,
                    bothDigits,
                    bothNestings);
        }
        Map<String, Extent> both = new HashMap<>();
        fields.forEach((name, field) ->
                both.put(name, field.combine(that.fields.getOrDefault(name, that.other()), rule, nestingRule)));
        that.fields.forEach(
                (name, field) -> both.computeIfAbsent(name, _ -> other().combine(field, rule, nestingRule)));
        return new Extent(
                bothBytes,
                texts.or(that.texts),
                bothDigits,
                bothLengths,
                knownItem().combine(that.knownItem(), rule, nestingRule),
                both,
                rule.apply(otherFields(), that.otherFields()),
                other().combine(that.other(), rule, nestingRule),
                nestingRule.applyAsDouble(other == null ? 0 : levels, that.other == null ? 0 : that.levels));
    }
}

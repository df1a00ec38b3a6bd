package dev.porthole.query.check;

import dev.porthole.command.FieldType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** What is known of a value at some stage. An array has the shape of its elements, as a path passes through it. */
public final class Shape {
    /** Shapes share their parts, so a few stages can describe a vast tree. Past this size a union says less. */
    private static final long MAX_UNION = 4096;

    private static final int MAX_UNION_DEPTH = 200;

    /** A shape that has passed this many literals takes no more. */
    public static final int MAX_LITERALS = 32;

    public static final Shape ANY = new Shape(Map.of(), true, true, null, false);
    public static final Shape SCALAR = new Shape(Map.of(), false, true, null, true);
    private static final Shape VAGUE = new Shape(Map.of(), true, false, null, false);

    /** The parent of a dotted path: some of an object, or of each object in an array. */
    private static final Shape PART = new Shape(Map.of(), false, false, null, false);

    private final Map<String, Shape> fields;
    private final boolean open;
    private final boolean whole;
    private final @Nullable FieldType type;
    private final boolean single;
    private final Set<BsonValue> literals;
    private final long size;
    private final int depth;

    private Shape(Map<String, Shape> fields, boolean open, boolean whole, @Nullable FieldType type, boolean single) {
        this(fields, open, whole, type, single, Set.of());
    }

    private Shape(
            Map<String, Shape> fields,
            boolean open,
            boolean whole,
            @Nullable FieldType type,
            boolean single,
            Set<BsonValue> literals) {
        this.literals = literals;
        this.fields = fields;
        this.open = open;
        this.whole = whole;
        this.type = type;
        this.single = single;
        long total = 1;
        int deepest = 0;
        for (Shape field : fields.values()) {
            total += field.size;
            deepest = Math.max(deepest, field.depth);
        }
        this.depth = deepest + 1;
        this.size = Math.min(total, Integer.MAX_VALUE);
    }

    public static Shape scalar(FieldType type) {
        return new Shape(Map.of(), false, true, type, true);
    }

    /** An object with these fields and no others. */
    static Shape object(Map<String, Shape> fields) {
        return new Shape(fields, false, true, null, true);
    }

    static Shape stored(Map<String, Shape> fields, boolean open, boolean whole, @Nullable FieldType type) {
        return new Shape(fields, open, whole, type, false);
    }

    public Map<String, Shape> fields() {
        return fields;
    }

    /** Whether it may have fields beyond the known ones. */
    public boolean isOpen() {
        return open;
    }

    /** False where the stored value holds something hidden or masked. */
    public boolean isWhole() {
        return whole;
    }

    @Nullable
    public FieldType type() {
        return type;
    }

    /** Whether the policy names its type, which then says how to read a literal that is compared with it. */
    public boolean isDeclared() {
        return open && type != null;
    }

    /** The literals of the query that it may be, where they could stand for a value of another type. */
    public Set<BsonValue> literals() {
        return literals;
    }

    Shape spelling(BsonValue literal) {
        return new Shape(fields, open, whole, type, single, Set.of(literal));
    }

    /** Whether it is never an array. */
    public boolean isSingle() {
        return single;
    }

    @Nullable
    Shape field(String name) {
        Shape field = fields.get(name);
        return field == null && open ? ANY : field;
    }

    /** This, or an array of these. */
    Shape many() {
        return single ? new Shape(fields, open, whole, type, false, literals) : this;
    }

    Shape withFields(Map<String, Shape> changed) {
        return new Shape(changed, open, whole, null, single);
    }

    /** Sets dotted paths, as {@code $addFields} does. */
    Shape with(Map<String, Shape> paths) {
        Map<String, Shape> changed = new LinkedHashMap<>(fields);
        Map<String, Map<String, Shape>> nested = new LinkedHashMap<>();
        paths.forEach((path, shape) -> {
            int dot = path.indexOf('.');
            if (dot < 0) {
                changed.put(path, shape);
            } else {
                nested.computeIfAbsent(path.substring(0, dot), name -> new LinkedHashMap<>())
                        .put(path.substring(dot + 1), shape);
            }
        });
        nested.forEach((name, rest) -> {
            Shape parent = field(name);
            changed.put(name, (parent == null ? PART : parent).with(rest));
        });
        return withFields(changed);
    }

    Shape without(List<String> paths) {
        Map<String, Shape> changed = new LinkedHashMap<>(fields);
        Map<String, List<String>> nested = new LinkedHashMap<>();
        for (String path : paths) {
            int dot = path.indexOf('.');
            if (dot < 0) {
                changed.remove(path);
            } else {
                nested.computeIfAbsent(path.substring(0, dot), name -> new ArrayList<>())
                        .add(path.substring(dot + 1));
            }
        }
        nested.forEach((name, rest) -> changed.computeIfPresent(name, (same, field) -> field.without(rest)));
        return changed.equals(fields) ? this : withFields(changed);
    }

    public static Shape union(List<Shape> shapes) {
        long fieldCount = shapes.stream().mapToLong(shape -> shape.size - 1).sum();
        return shapes.size() > 1 && fieldCount > MAX_UNION
                ? VAGUE
                : shapes.stream().reduce(Shape::or).orElse(SCALAR);
    }

    /** A value that is either this or the other. */
    Shape or(Shape other) {
        if (this == other) {
            return this;
        }
        if (isVast() || other.isVast()) {
            return VAGUE;
        }
        Map<String, Shape> merged = new LinkedHashMap<>();
        fields.forEach((name, field) -> merged.put(name, field.orIfThere(other.field(name))));
        other.fields.forEach((name, field) -> merged.computeIfAbsent(name, _ -> field.orIfThere(field(name))));
        return new Shape(
                merged,
                open || other.open,
                whole && other.whole,
                type == other.type ? type : null,
                single && other.single,
                literalsWith(other.literals));
    }

    private Set<BsonValue> literalsWith(Set<BsonValue> others) {
        if (others.isEmpty() || literals.size() > MAX_LITERALS) {
            return literals;
        }
        Set<BsonValue> both = new LinkedHashSet<>(literals);
        both.addAll(others);
        return both;
    }

    private boolean isVast() {
        return size > MAX_UNION || depth > MAX_UNION_DEPTH;
    }

    /** The most work that one operator can spend on this shape. */
    long weight() {
        return Math.max(fields.size(), Math.min(size, MAX_UNION));
    }

    private Shape orIfThere(@Nullable Shape other) {
        return other == null ? this : or(other);
    }

    /** The document at any depth, as {@code $redact} descends through it. */
    Shape atAnyDepth() {
        if (isVast()) {
            return VAGUE;
        }
        List<Shape> levels = new ArrayList<>(List.of(this));
        for (Shape field : fields.values()) {
            if (field.open || !field.fields.isEmpty()) {
                levels.add(field.atAnyDepth());
            }
        }
        return union(levels.stream().distinct().toList());
    }
}

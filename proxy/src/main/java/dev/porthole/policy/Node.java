package dev.porthole.policy;

import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.ejson.ExtendedJsonReader;
import dev.porthole.ejson.Json;
import dev.porthole.policy.PolicyException.Mistake;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.TokenStreamContext;

/** A place in the file and its value. Asking for the wrong type notes a mistake and gives nothing, so reading goes on. */
final class Node {
    private static final Object ABSENT = new Object();
    private static final Location TOP = Location.of("(file)");

    private final @Nullable Object value;
    private final Location at;
    private final Set<Mistake> mistakes;

    private Node(@Nullable Object value, Location at, Set<Mistake> mistakes) {
        this.value = value;
        this.at = at;
        this.mistakes = mistakes;
    }

    /** The whole file; absent, with a mistake, if it is not JSON. */
    static Node root(byte[] file) {
        Set<Mistake> mistakes = new LinkedHashSet<>();
        Object tree = ABSENT;
        try {
            tree = Json.parseHandwritten(file, parser -> mistakes.add(duplicate(parser)));
        } catch (Json.Malformed e) {
            mistakes.add(new Mistake(TOP.toString(), "This is not valid JSON. " + e.reason() + "."));
        }
        return new Node(tree, TOP, mistakes);
    }

    private static Mistake duplicate(JsonParser parser) {
        return new Mistake(
                place(parser.streamReadContext()).toString(),
                "This key appears twice (the second ends on line "
                        + parser.currentTokenLocation().getLineNr() + "). Keep one, or merge the two.");
    }

    private static Location place(TokenStreamContext context) {
        if (context.inRoot()) {
            return TOP;
        }
        Location parent = place(context.getParent());
        return context.inArray() ? parent.index(context.getCurrentIndex()) : child(parent, context.currentName());
    }

    private static Location child(Location parent, String key) {
        return parent.equals(TOP) ? Location.of(key) : parent.key(key);
    }

    List<Mistake> allMistakes() {
        return List.copyOf(mistakes);
    }

    Location at() {
        return at;
    }

    @Nullable
    Object value() {
        return value;
    }

    boolean isPresent() {
        return !ABSENT.equals(value);
    }

    void mistake(String reason) {
        mistake(at, reason);
    }

    void mistake(Object path, String reason) {
        mistakes.add(new Mistake(path.toString(), reason));
    }

    Node get(String key) {
        Object member = value instanceof Map<?, ?> map && map.containsKey(key) ? map.get(key) : ABSENT;
        return new Node(member, child(at, key), mistakes);
    }

    Node require(String key, String example) {
        Node member = get(key);
        if (value instanceof Map && !member.isPresent()) {
            member.mistake("This key is required, as in \"" + key + "\": " + example + ".");
        }
        return member;
    }

    /** Requires an object that has no other keys. */
    void allowKeys(List<String> keys) {
        members().forEach((key, member) -> {
            if (!keys.contains(key)) {
                member.mistake("Unknown key." + Names.choices(key, keys));
            }
        });
    }

    Map<String, Node> members() {
        Map<String, Node> members = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> map) {
            for (Object key : map.keySet()) {
                members.put(key.toString(), get(key.toString()));
            }
        } else {
            expected("an object");
        }
        return members;
    }

    List<Node> elements() {
        List<Node> elements = new ArrayList<>();
        if (value instanceof List<?> list) {
            for (Object element : list) {
                elements.add(new Node(element, at.index(elements.size()), mistakes));
            }
        } else {
            expected("a list");
        }
        return elements;
    }

    boolean isEmptyList() {
        return value instanceof List<?> list && list.isEmpty();
    }

    @Nullable
    String text() {
        if (value instanceof String text) {
            return text;
        }
        expected("a string");
        return null;
    }

    boolean truth(boolean otherwise) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        expected("true or false");
        return otherwise;
    }

    /** Reads {@code tree}, which is this value or a part of it, as Extended JSON. */
    @Nullable
    BsonValue bson(@Nullable Object tree) {
        try {
            return ExtendedJsonReader.toBson(tree, at);
        } catch (Refusal refusal) {
            mistake(refusal.path(), refusal.reason());
            return null;
        }
    }

    void expected(String what) {
        if (isPresent()) {
            mistake("Expected " + what + ", but found " + kind() + ".");
        }
    }

    private String kind() {
        if (value instanceof Map) {
            return "an object";
        }
        if (value instanceof List) {
            return "a list";
        }
        return value instanceof String ? "a string" : String.valueOf(value);
    }
}

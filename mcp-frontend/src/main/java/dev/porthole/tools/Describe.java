package dev.porthole.tools;

import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import dev.porthole.command.Page;
import dev.porthole.command.Refusal;
import dev.porthole.ejson.ExtendedJsonReader;
import dev.porthole.ejson.TextValues;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.bson.BsonNumber;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The {@code describe} tool. It sees the caller's role alone, so it cannot tell a hidden name from a missing one. */
public final class Describe {
    public static final String NAME = "describe";
    static final List<String> ARGUMENTS = List.of("database", "collection", "skip");

    private static final String MORE = "The reply reached its size limit. Pass nextSkip as skip for the rest.";
    private static final String CUT = "This collection alone exceeds the size limit, so its lists are cut short.";

    private Describe() {}

    public static Page answer(Map<String, ?> arguments, Role role, int maxBytes) {
        for (String name : arguments.keySet()) {
            if (!ARGUMENTS.contains(name)) {
                throw new Refusal(
                        Names.shorten(name),
                        NAME + " has no argument " + Names.quote(name) + ". It takes " + String.join(", ", ARGUMENTS)
                                + "." + Names.suggest(name, ARGUMENTS));
            }
        }
        List<CollectionRules> chosen = List.copyOf(role.collections().values());
        chosen = narrow(chosen, "database", arguments, Namespace::database);
        chosen = narrow(chosen, "collection", arguments, Namespace::collection);
        return page(chosen, (int) Math.min(skip(arguments.get("skip")), chosen.size()), maxBytes);
    }

    private static List<CollectionRules> narrow(
            List<CollectionRules> all, String argument, Map<String, ?> arguments, Function<Namespace, String> part) {
        Object value = arguments.get(argument);
        if (isAbsent(value)) {
            return all;
        }
        if (!(value instanceof String text)) {
            throw new Refusal(argument, argument + " must be a string.");
        }
        String name = text.strip();
        List<CollectionRules> named = all.stream()
                .filter(rules -> part.apply(rules.namespace()).equals(name))
                .toList();
        if (named.isEmpty()) {
            List<String> known =
                    all.stream().map(rules -> part.apply(rules.namespace())).toList();
            throw new Refusal(
                    argument,
                    "The " + argument + " " + Names.quote(name) + " is not exposed." + Names.suggest(name, known)
                            + " Call " + NAME + " with no arguments to see what is.");
        }
        return named;
    }

    private static long skip(@Nullable Object value) {
        if (isAbsent(value)) {
            return 0;
        }
        BsonValue sent = ExtendedJsonReader.toBson(value, Location.of("skip"));
        BsonValue number =
                sent.isString() ? TextValues.decimal(sent.asString().getValue().strip()) : sent;
        double skip = number instanceof BsonNumber amount ? amount.doubleValue() : -1;
        if (skip < 0 || skip != Math.rint(skip)) {
            throw new Refusal("skip", "skip must be a whole number, 0 or more.");
        }
        return (long) skip;
    }

    /** Models fill in an argument that they mean to leave out. */
    private static boolean isAbsent(@Nullable Object value) {
        return value == null || (value instanceof String text && (text.isBlank() || text.equals("null")));
    }

    private static Page page(List<CollectionRules> chosen, int skip, int maxBytes) {
        List<Object> entries = new ArrayList<>();
        // The widest that the counts and the note can make a reply.
        long size = (long) reply(entries, chosen.size(), true, CUT).json().length
                + String.valueOf(chosen.size()).length();
        for (CollectionRules rules : chosen.subList(skip, chosen.size())) {
            Map<String, Object> entry = Catalogue.details(rules);
            long room = maxBytes - size;
            size += JsonTrees.toBytes(entry).length + 1;
            if (size > maxBytes) {
                return entries.isEmpty()
                        ? reply(List.of(cutTo(room, entry)), skip, skip + 1 < chosen.size(), CUT)
                        : reply(entries, skip, true, MORE);
            }
            entries.add(entry);
        }
        return reply(entries, skip, false, null);
    }

    private static Map<String, Object> cutTo(long room, Map<String, Object> entry) {
        entry.remove("description");
        entry.remove("fieldTypes");
        boolean shrinks = true;
        while (shrinks && JsonTrees.toBytes(entry).length > room) {
            Map<String, Object> before = Map.copyOf(entry);
            entry.replaceAll(
                    (key, value) -> value instanceof List<?> list ? list.subList(0, list.size() * 3 / 4) : value);
            shrinks = !entry.equals(before) || entry.remove("masks") != null;
        }
        return entry;
    }

    private static Page reply(List<Object> entries, int skip, boolean hasMore, @Nullable String note) {
        Map<String, Object> reply = object(
                "collections",
                entries,
                "returned",
                entries.size(),
                "hasMore",
                hasMore,
                "nextSkip",
                hasMore ? skip + entries.size() : null,
                "truncated",
                note == null ? null : true,
                "note",
                note);
        return new Page(JsonTrees.toBytes(reply), 0);
    }
}

package dev.porthole.promise;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Splices two generated queries at places that the fuzzer chooses, which reaches far deeper into the guard than
 * changed bytes do. The result ends in a refusal or in a command that passes the gate.
 */
public final class GuardFuzzTarget {
    private static final int HEADER = 9;
    private static final int SPLICE = 3;
    private static final int MOST_SPLICES = 8;

    private GuardFuzzTarget() {}

    /** A place in a tree of arguments. */
    private record Slot(Object value, Consumer<Object> replace, Map<String, Object> parent, String key) {}

    /** The input is a policy's number, the seeds of two queries, and three bytes for each splice. */
    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length < HEADER) {
            return;
        }
        ByteBuffer choices = ByteBuffer.wrap(input);
        OfflineGuard guard = choose(OfflineGuard.ALL, choices);
        Query query = guard.query(choices.getInt());
        String donor = OfflineGuard.arguments(guard.query(choices.getInt()));
        Map<String, Object> arguments = Notation.tree(OfflineGuard.arguments(query));
        for (int i = 0; i < MOST_SPLICES && choices.remaining() >= SPLICE; i++) {
            Slot target = choose(slots(arguments), choices);
            Slot source = choose(slots(Notation.tree(donor)), choices);
            switch (choices.get() & 7) {
                case 0 -> target.parent.put(source.key, source.value);
                case 1 -> target.parent.put(source.key, target.parent.remove(target.key));
                case 2 -> target.parent.remove(target.key);
                case 3 -> target.replace.accept(null);
                case 4 -> target.replace.accept(source.key);
                default -> target.replace.accept(source.value);
            }
        }
        guard.submit(query.tool(), arguments);
    }

    private static <T> T choose(List<T> options, ByteBuffer choices) {
        return options.get(Byte.toUnsignedInt(choices.get()) % options.size());
    }

    private static List<Slot> slots(Map<String, Object> arguments) {
        List<Slot> slots = new ArrayList<>();
        collect(arguments, arguments, "", slots);
        // The names stay, or else most inputs would be refused at the door.
        slots.subList(0, 2).clear();
        slots.add(new Slot(1, value -> arguments.put("limit", value), arguments, "limit"));
        return slots;
    }

    @SuppressWarnings("unchecked")
    private static void collect(Object node, Map<String, Object> parent, String key, List<Slot> slots) {
        if (node instanceof Map<?, ?>) {
            Map<String, Object> object = (Map<String, Object>) node;
            object.forEach((name, child) -> {
                slots.add(new Slot(child, value -> object.put(name, value), object, name));
                collect(child, object, name, slots);
            });
        } else if (node instanceof List<?>) {
            List<Object> array = (List<Object>) node;
            IntStream.range(0, array.size()).forEach(at -> {
                slots.add(new Slot(array.get(at), value -> array.set(at, value), parent, key));
                collect(array.get(at), parent, key, slots);
            });
        }
    }

    static List<byte[]> seeds() {
        Dice dice = new Dice(1);
        return IntStream.range(0, 3000)
                .mapToObj(seed -> {
                    byte[] input = new byte[HEADER + SPLICE * dice.below(3)];
                    IntStream.range(0, input.length).forEach(at -> input[at] = (byte) dice.below(256));
                    return input;
                })
                .toList();
    }
}

package dev.porthole.promise;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The seeded source of every choice. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Random's first draws are alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    @SafeVarargs
    final <T> T of(T... choices) {
        return choices[below(choices.length)];
    }

    String maybe(int chance, String text) {
        return percent(chance) ? text : "";
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }

    <T> List<T> some(List<T> items, int chance) {
        return items.stream().filter(item -> percent(chance)).toList();
    }

    /** From {@code least} to {@code most} items, separated by commas. */
    String list(int least, int most, Supplier<String> item) {
        return Stream.generate(item).limit(least + below(most - least + 1)).collect(Collectors.joining(", "));
    }
}

package dev.porthole.demo.bench.loads;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** A kind of work: questions, the collections that they read, and how to draw their key. */
public record Load(
        String name, Set<BenchCollection> collections, List<Question> questions, Function<Random, String> key) {
    public static final String ONE = "one";
    public static final String PAGE = "page";
    public static final String REFUSAL = "refusal";
    public static final String DESCRIBE = "describe";

    /** Whether MongoDB answers it, so that servers without a policy can take part. */
    public boolean isQuery() {
        return questions.get(0).byHand().isPresent();
    }
}

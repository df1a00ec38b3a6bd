package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import java.util.List;

/** A way to put the benchmark's questions to MongoDB. */
public interface Contender {
    String name();

    boolean offers(Setup setup);

    /** Without a policy there is nothing to refuse or describe. */
    default boolean can(Load load) {
        return load.isQuery();
    }

    /** Does what must not count as start-up time, such as installing. */
    default void prepare() {}

    /** Returns once the server can take a connection. */
    Running start(Setup setup, List<Load> loads);

    Call call(Input input);

    default List<Call> calls(List<Input> inputs) {
        return inputs.stream().map(this::call).toList();
    }
}

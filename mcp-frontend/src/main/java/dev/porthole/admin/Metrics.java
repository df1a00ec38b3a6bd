package dev.porthole.admin;

/** What is counted. Every label comes from a fixed set, never from a caller or a policy. */
public interface Metrics {
    /** For a process with no admin port, which then loads no metrics library. */
    Metrics NONE = new Metrics() {};

    default void call(String tool, String verdict, long nanos, int rows, int bytes) {}

    default void loginFailure(String reason) {}
}

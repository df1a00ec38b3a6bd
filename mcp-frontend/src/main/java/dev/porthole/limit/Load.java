package dev.porthole.limit;

/** How MongoDB answered a series of trivial questions. */
public enum Load {
    PROMPT,
    /** Some answers were late. */
    BUSY,
    /** Most were. */
    CROWDED
}

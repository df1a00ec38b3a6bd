package dev.porthole.wire;

import dev.porthole.gate.Bounds;

/** One encoded message, and what it is allowed to do. The only thing that can be written to a connection. */
public final class Frame {
    public static final int OP_MSG = 2013;
    public static final int HEADER_SIZE = 16;

    /** The body follows the header, the flags and the kind of its section. */
    public static final int BODY_OFFSET = HEADER_SIZE + 5;

    private final byte[] bytes;
    private final Bounds bounds;

    public Frame(byte[] bytes, Bounds bounds) {
        this.bytes = bytes;
        this.bounds = bounds;
    }

    public byte[] bytes() {
        return bytes;
    }

    public Bounds bounds() {
        return bounds;
    }
}

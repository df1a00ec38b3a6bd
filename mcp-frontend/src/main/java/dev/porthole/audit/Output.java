package dev.porthole.audit;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;

/** Takes whole lines, unbuffered. */
interface Output extends Closeable {
    void write(byte[] lines) throws IOException;

    @Override
    default void close() throws IOException {}

    /** Goes round {@code System.err}, which hides failures, but holds its lock so that log lines do not cut in. */
    static Output stderr() {
        FileOutputStream stderr = new FileOutputStream(FileDescriptor.err);
        return lines -> {
            synchronized (System.err) {
                stderr.write(lines);
            }
        };
    }
}

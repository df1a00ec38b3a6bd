package dev.porthole.audit;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes lines, and logs when that stops or starts working. Not thread-safe. */
final class LineWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LineWriter.class);

    private final Output output;
    private volatile boolean failing;

    LineWriter(Output output) {
        this.output = output;
    }

    boolean write(byte[] lines) {
        try {
            if (failing) {
                // A full disk may have taken half a line, which must not spoil this one.
                output.write(new byte[] {'\n'});
            }
            output.write(lines);
        } catch (IOException e) {
            if (!failing) {
                LOG.error("Calls will fail until the audit trail can be written: {}", e.getMessage());
            }
            failing = true;
            return false;
        }
        if (failing) {
            LOG.info("The audit trail can be written again");
        }
        failing = false;
        return true;
    }

    /** For any thread. */
    boolean isFailing() {
        return failing;
    }

    void close() {
        try {
            output.close();
        } catch (IOException e) {
            LOG.error("Cannot close the audit trail: {}", e.getMessage());
        }
    }
}

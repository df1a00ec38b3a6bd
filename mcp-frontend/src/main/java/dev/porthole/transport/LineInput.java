package dev.porthole.transport;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Shows a stream one line at a time, each as a stream of its own, so that no line needs to fit in memory. */
final class LineInput extends InputStream {
    private final InputStream source;
    private final byte[] buffer = new byte[16 * 1024];
    private int position;
    private int limit;
    private boolean inLine;

    LineInput(InputStream source) {
        this.source = source;
    }

    /** Passes over what is left of this line. False at the end of the input. */
    boolean nextLine() throws IOException {
        if (inLine) {
            transferTo(OutputStream.nullOutputStream());
        }
        inLine = fill();
        return inLine;
    }

    /** Whether the next line can be read to its end without waiting. */
    boolean holdsNextLine() {
        return !inLine && position + lengthInBuffer(buffer.length) < limit;
    }

    /** The line's bytes, up to {@code most}. */
    @Override
    public byte[] readNBytes(int most) throws IOException {
        int length = lengthInBuffer(most);
        // Nearly every line is whole in the buffer, and then needs no scratch space.
        boolean whole = position + length < limit && length < most;
        byte[] line = super.readNBytes(whole ? length : most);
        if (whole) {
            position++;
            inLine = false;
        }
        return line;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int most) throws IOException {
        if (most == 0) {
            return 0;
        }
        if (!inLine || !fill() || buffer[position] == '\n') {
            if (inLine && position < limit) {
                position++;
            }
            inLine = false;
            return -1;
        }
        int length = lengthInBuffer(most);
        System.arraycopy(buffer, position, into, offset, length);
        position += length;
        return length;
    }

    private int lengthInBuffer(int most) {
        int end = position + Math.min(most, limit - position);
        int at = position;
        while (at < end && buffer[at] != '\n') {
            at++;
        }
        return at - position;
    }

    private boolean fill() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(0, source.read(buffer));
        }
        return position < limit;
    }
}

package dev.porthole.guard;

import java.util.Arrays;

/** The error codes whose text is about the caller's own operators and the values that they were given. */
final class CleanErrorCodes {
    private static final int[] CODES = {2, 9, 14, 168, 241, 40324};

    private CleanErrorCodes() {}

    static boolean contains(int code) {
        return Arrays.binarySearch(CODES, code) >= 0;
    }
}

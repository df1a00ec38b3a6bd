package dev.porthole.cli.authoring;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the name of a field suggests about its purpose. */
final class FieldNames {
    private static final Pattern WORD_BREAK =
            Pattern.compile("[^\\p{L}\\p{M}]+|(?<=\\p{Ll})(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll}{2})");
    private static final Pattern TENANT = Pattern.compile(
            "(tenant|org|organi[sz]ation|workspace|realm)( ?(id|key|code|slug|uuid))?|(company|account) ?id");
    private static final Pattern SOFT_DELETE =
            Pattern.compile("(is ?|soft ?)?(deleted|removed|archived|trashed|discarded)( ?(at|on|date|flag))?");

    private FieldNames() {}

    /** The words of {@code apiKey}, {@code API_KEY} and {@code api-key} are all "api" and "key". */
    static List<String> words(String name) {
        return Arrays.stream(WORD_BREAK.split(name))
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
    }

    static String phrase(String name) {
        return String.join(" ", words(name));
    }

    static boolean isTenantKey(String path) {
        return TENANT.matcher(phrase(path)).matches()
                || TENANT.matcher(phrase(last(path))).matches();
    }

    static boolean isSoftDeleteKey(String path) {
        return SOFT_DELETE.matcher(phrase(last(path))).matches();
    }

    private static String last(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }
}

package dev.porthole.cli.authoring;

import dev.porthole.policy.PolicyPaths;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Tells the names of fields from keys that are data, as in a map keyed by e-mail address or id. Such a key is a stored
 * value, and must not be printed. In doubt, a key counts as data: the operator can still add it.
 */
final class DataKeys {
    static final int MAX_NAME = 48;
    /** With fewer objects than this, a key that appears once is not rare. */
    private static final int ENOUGH_OBJECTS = 10;

    private static final int MANY_RARE_KEYS = 12;
    private static final int MANY_KEYS = 60;

    private static final Pattern NAME = Pattern.compile("[_@#]{0,2}\\p{L}([\\p{L}\\p{M}\\d_ ()%/#-]*[^\\s.@:])?");
    private static final Pattern CODE = Pattern.compile("(\\d\\D*){3}|^(?=.*\\d)\\p{XDigit}{8}|\\d\\p{L}+\\d");
    private static final Pattern STANDARD =
            Pattern.compile("(?i)(sha|iso|rfc|e|int|x|p)[_-]?(256|512|8601|3166|4217|164|509)");
    private static final Pattern PROPER_NAME = Pattern.compile(".*\\s.*|\\p{Lu}[^\\p{Ll}]*");
    private static final Set<String> MAP_WORDS = Set.of("by", "per", "map", "dict", "lookup", "acl");
    /** Plurals whose keys are usually fixed. Any other plural with values of one kind is taken for a map. */
    private static final Pattern FIXED_PLURAL = Pattern.compile(
            ".*(ss|us|is|dimensions|coordinates|coords|settings|options|preferences|prefs|totals|timestamps|dates|flags"
                    + "|stats|statistics|metrics|details|specs|limits|links|urls|bounds|params|parameters|properties)");

    private final Set<String> storedTexts;

    DataKeys(Set<String> storedTexts) {
        this.storedTexts = storedTexts;
    }

    /** Whether the keys of this field's objects are data as a whole. */
    boolean isMap(String name, SampledField field) {
        Map<String, SampledField> children = field.children();
        if (children.isEmpty()) {
            return false;
        }
        List<String> words = FieldNames.words(name);
        String last = words.isEmpty() ? "" : words.get(words.size() - 1);
        boolean namedAsMap = words.stream().anyMatch(word -> MAP_WORDS.contains(word) && !isAuthorship(word, last))
                || (last.endsWith("s")
                        && !field.holdsArrays()
                        && !FIXED_PLURAL.matcher(last).matches());
        boolean noCommonKey = field.objects() > 1
                && children.values().stream().allMatch(child -> 2 * child.occurrences() <= field.objects());
        return 3
                                * count(
                                        children,
                                        key -> looksLikeData(key)
                                                || PROPER_NAME.matcher(key).matches())
                        > children.size()
                || 2 * count(children, storedTexts::contains) > children.size()
                || noCommonKey
                || (areAlike(children) && (namedAsMap || children.size() > MANY_KEYS));
    }

    /** In {@code createdBy}, "by" names no key. */
    private static boolean isAuthorship(String word, String last) {
        return word.equals("by") && last.equals("by");
    }

    /** The keys that could be data, in an object whose other keys are names. */
    Set<String> doubtful(SampledField field, boolean nested) {
        Map<String, SampledField> children = field.children();
        Set<String> doubtful = new HashSet<>();
        Set<String> rare = new HashSet<>();
        children.forEach((key, child) -> {
            boolean uncommon = 2 * child.occurrences() <= field.objects();
            boolean unique = child.occurrences() == 1 && field.objects() >= ENOUGH_OBJECTS;
            if (looksLikeData(key)
                    || unique
                    || (uncommon && (storedTexts.contains(key) || (nested && key.contains(" "))))) {
                doubtful.add(key);
            }
            if (10 * child.occurrences() <= field.objects()) {
                rare.add(key);
            }
        });
        if (rare.size() >= MANY_RARE_KEYS) {
            doubtful.addAll(rare);
        }
        return doubtful;
    }

    private static boolean looksLikeData(String key) {
        return key.length() > MAX_NAME
                || !NAME.matcher(key).matches()
                || PolicyPaths.fault(key) != null
                || CODE.matcher(STANDARD.matcher(key).replaceAll("")).find()
                || looksRandom(key);
    }

    private static boolean looksRandom(String key) {
        int words = FieldNames.words(key).size();
        return words >= 5 && key.length() < 3.5 * words;
    }

    /** The values of a map have one type. */
    private static boolean areAlike(Map<String, SampledField> children) {
        return children.values().stream()
                        .map(child -> SampledField.NUMBERS.containsAll(child.types()) ? Set.of() : child.types())
                        .distinct()
                        .count()
                == 1;
    }

    private static long count(Map<String, SampledField> children, Predicate<String> test) {
        return children.keySet().stream().filter(test).count();
    }
}

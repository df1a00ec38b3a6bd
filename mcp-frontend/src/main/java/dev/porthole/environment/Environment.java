package dev.porthole.environment;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Typed access to variables. A bad value is noted and its default returned, so that one run reports every mistake:
 * read all values, then call {@link #verify}. No mistake repeats a value, since a secret can land in any variable.
 */
public final class Environment {
    private final Map<String, String> variables;
    private final Set<String> mistakes = new LinkedHashSet<>();

    public Environment(Map<String, String> variables) {
        this.variables = variables;
    }

    /** Without surrounding space. A blank variable counts as unset, as templates often leave one. */
    public @Nullable String text(String name) {
        String value = variables.get(name);
        return value == null || value.isBlank() ? null : value.strip();
    }

    /** Whether the secret is given in either form, even if its file cannot be read. */
    public boolean hasSecret(String name) {
        return text(name) != null || text(name + "_FILE") != null;
    }

    /** The variable, or the text of the file that {@code name_FILE} names. */
    public @Nullable String secret(String name) {
        String fileVariable = name + "_FILE";
        Path file = path(fileVariable);
        if (file == null) {
            return text(name);
        }
        if (text(name) != null) {
            reject(name, "set either it or " + fileVariable + ", not both");
            return null;
        }
        try {
            String secret = secretIn(Files.readString(file));
            if (!secret.isEmpty()) {
                return secret;
            }
            reject(fileVariable, "the file is empty");
        } catch (IOException e) {
            reject(fileVariable, "cannot read the file: " + reason(e));
        }
        return null;
    }

    /** The secret in a file's text. Windows editors start a file with a byte-order mark. */
    public static String secretIn(String file) {
        return file.replace("\uFEFF", "").strip();
    }

    public @Nullable Path path(String name) {
        String value = text(name);
        try {
            return value == null ? null : Path.of(value);
        } catch (InvalidPathException e) {
            reject(name, "is not a valid path: " + e.getReason());
            return null;
        }
    }

    public int integer(String name, int fallback, int least, int most) {
        return (int) number(name, least, most).orElse(fallback);
    }

    /** A whole number, which may also be written as {@code 1e6} or {@code 50.0}. */
    public OptionalLong number(String name, long least, long most) {
        String value = text(name);
        if (value == null) {
            return OptionalLong.empty();
        }
        OptionalLong number = wholeNumber(value);
        if (number.isPresent() && number.getAsLong() >= least && number.getAsLong() <= most) {
            return number;
        }
        reject(name, "must be a whole number from " + least + (most == Long.MAX_VALUE ? " up" : " to " + most));
        return OptionalLong.empty();
    }

    /** The constant of that name, in any letter case. */
    public <E extends Enum<E>> E choice(String name, E fallback) {
        String value = text(name);
        if (value == null) {
            return fallback;
        }
        List<String> labels = new ArrayList<>();
        for (E choice : fallback.getDeclaringClass().getEnumConstants()) {
            if (choice.name().equalsIgnoreCase(value)) {
                return choice;
            }
            labels.add(choice.name().toLowerCase(Locale.ROOT));
        }
        reject(name, "must be one of " + String.join(", ", labels));
        return fallback;
    }

    /** The distinct items of a comma-separated list, in order; empty when unset. */
    public Set<String> list(String name) {
        Set<String> items = new LinkedHashSet<>();
        String value = text(name);
        if (value != null) {
            for (String item : value.split(",", -1)) {
                items.add(item.strip());
            }
            items.remove("");
            if (items.isEmpty()) {
                reject(name, "must hold at least one name");
            }
        }
        return items;
    }

    public void reject(String name, String reason) {
        mistakes.add(name + ": " + reason);
    }

    /** Throws {@link InvalidSettings} with every mistake so far, if there is one. */
    public void verify() {
        if (!mistakes.isEmpty()) {
            throw new InvalidSettings(List.copyOf(mistakes));
        }
    }

    /** Why a file could not be used, without its path, which may be a secret given in the wrong variable. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException missing) {
            return "it does not exist" + whereItWasSought(missing.getFile());
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (failure instanceof CharacterCodingException) {
            return "it is not UTF-8 text";
        }
        return String.valueOf(
                failure instanceof FileSystemException system ? system.getReason() : failure.getMessage());
    }

    /** An MCP client starts Porthole with no shell, in a folder of its own choosing. */
    private static String whereItWasSought(@Nullable String file) {
        if (file == null || Path.of(file).isAbsolute()) {
            return "";
        }
        return file.startsWith("~") || file.startsWith("$") || file.startsWith("%")
                ? "; \"~\" and variables are not expanded, so write the absolute path"
                : "; a relative path starts at " + Path.of("").toAbsolutePath();
    }

    private static OptionalLong wholeNumber(String value) {
        try {
            return OptionalLong.of(
                    value.startsWith("0x")
                            ? Long.parseLong(value.substring(2), 16)
                            : new BigDecimal(value).longValueExact());
        } catch (NumberFormatException | ArithmeticException e) {
            return OptionalLong.empty();
        }
    }
}

package dev.porthole.cli.authoring;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kinds of data that a draft leaves out, each known by the words of a name or by the look of a value. */
enum Sensitive {
    CREDENTIAL(
            "credentials",
            null,
            "\\w*(password|passwd|passphrase|secret|token|apikey|credential)\\w*|pass|pwd?|salt|hash(ed)?|t?otp|pin|jwt"
                    + "|cvv|cvc|cookie|session|auth|authorization|signature|(recovery|backup|reset|security) (code|answer)"
                    + "|(api|access|private|encryption|signing|ssh|licen[cs]e) ?key",
            "\\beyJ[\\w-]{8,}+\\.[\\w-]{8,}|^\\$(2[abxy]|argon2\\w*+|scrypt|pbkdf2[\\w-]*+|[156])\\$|PRIVATE KEY-----"
                    + "|\\b([sr]k[_-]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|whsec_|AKIA|AIza)[\\w-]{16}"
                    + "|://[^\\s/:@]*+:[^\\s/@]++@|\\bBearer [\\w.-]{16}|^\\p{XDigit}{40,}+$"),
    EMAIL("e-mail addresses", "\"emailDomain\"", "\\w*email\\w*|mail", "[\\p{L}\\d]@[\\p{L}\\d-]++\\.[\\p{L}\\d-]{2}"),
    CARD("payment card numbers", "\"lastFour\"", "(credit)?card(number)?|cc ?(num|number)|pan", null),
    BANK(
            "bank details",
            "\"lastFour\"",
            "iban|bic|swift|bank|(account|routing) ?(number|no)|sort code",
            "\\b[A-Z]{2}\\d\\d ?[A-Z\\d]{4}( ?\\d{4}){2}"),
    IDENTITY(
            "identity numbers",
            "\"lastFour\"",
            "ssn|nino|passport|social ?security|(tax|national) ?(id|number)|drivers? licen[cs]e|licen[cs]e number",
            "\\b\\d{3}-\\d\\d-\\d{4}\\b"),
    PHONE(
            "phone numbers",
            "\"lastFour\"",
            "\\w*phone(number)?|mobile|tel|fax|msisdn",
            "(?<![\\w:])\\+\\d([ ().-]{0,2}\\d){8,14}\\b|(\\(\\d{3}\\) ?|\\b\\d{3}[.-])\\d{3}[.-]\\d{4}\\b"),
    BIRTH("dates of birth", "\"year\"", "dob|\\w*birth\\w*|born", null),
    NETWORK("network addresses", null, "ip(v|addr|address)?|mac address", "^(\\d{1,3}\\.){3}\\d{1,3}$"),
    PERSONAL(
            "personal data",
            null,
            "salary|salaries|wage|income|compensation|diagnos[ie]s|medical|medication|allerg(y|ies)|health|religion"
                    + "|ethnicity|gender|street|address ?line|(first|last|full|given|family|maiden) ?name|surname",
            null),
    INTERNAL("internal data", null, "internal|private|confidential", null);

    /** A long text is judged by its start. */
    private static final int MAX_SCANNED = 16_384;

    private static final Pattern CARD_NUMBER = Pattern.compile("\\b[2-6]\\d{3}([ -]?\\d){9,15}\\b");

    private final String label;
    private final @Nullable String mask;
    private final Pattern names;
    private final @Nullable Pattern values;

    Sensitive(String label, @Nullable String mask, String names, @Nullable String values) {
        this.label = label;
        this.mask = mask;
        this.names = Pattern.compile("\\b(" + names + ")s?\\b");
        this.values = values == null ? null : Pattern.compile(values);
    }

    String label() {
        return label;
    }

    /** A sentence, with a leading space, that offers a mask where one suits. */
    String maskAdvice() {
        return mask == null ? "" : " The mask " + mask + " would show a part.";
    }

    static @Nullable Sensitive byName(String name) {
        String phrase = FieldNames.phrase(name);
        for (Sensitive kind : values()) {
            if (kind.names.matcher(phrase).find()) {
                return kind;
            }
        }
        return null;
    }

    static @Nullable Sensitive byValue(String text) {
        String start = text.substring(0, Math.min(text.length(), MAX_SCANNED));
        for (Sensitive kind : values()) {
            if (kind.values != null && kind.values.matcher(start).find()) {
                return kind;
            }
        }
        for (Matcher number = CARD_NUMBER.matcher(start); number.find(); ) {
            if (passesLuhn(number.group().replaceAll("\\D", ""))) {
                return CARD;
            }
        }
        return null;
    }

    private static boolean passesLuhn(String digits) {
        int sum = 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = (digits.charAt(digits.length() - 1 - i) - '0') << (i % 2);
            sum += digit / 10 + digit % 10;
        }
        return sum % 10 == 0;
    }
}

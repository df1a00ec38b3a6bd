package dev.porthole.ejson;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    @Test
    void keysKeepTheirOrder() {
        assertThat(Json.parse("{\"b\": null, \"a\": [true, \"é\"]}")).hasToString("{b=null, a=[true, é]}");
    }

    @Test
    void aNumberGetsTheTypeThatKeepsItsDigits() {
        assertThat(Json.parse("[1, 3000000000, 9223372036854775808, 0.1, 0.10000000000000001, -0.0, 5e-324,"
                        + " 12345678901234567.89, 1e-400]"))
                .isEqualTo(Arrays.asList(
                        1,
                        3_000_000_000L,
                        new BigInteger("9223372036854775808"),
                        0.1,
                        0.1,
                        -0.0,
                        Double.MIN_VALUE,
                        new BigDecimal("12345678901234567.89"),
                        new BigDecimal("1e-400")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"a": 1, "a": 2} | Duplicate field 'a'
            [1e999]          | The number 1e999 is out of range
            [1e-999999999]   | is out of range
            [1e99999999999]  | is out of range
            {} {}            | More text follows
            {"a": [1         | The text ends before
            [1}              | Unexpected close marker
            [NaN]            | Non-standard token 'NaN'
            [0x1F]           | hexadecimal number literals are not allowed (line 1, column 3)
            {a: 1}           | double-quote to start field name (line 1, column 2)
            [1,]             | line 1, column 4
            [1] // note      | comment
            ` `              | The text is empty
            """)
    void malformedTextIsRefusedWithItsCauseAndNoneOfJacksonsAdvice(String text, String cause) {
        assertThatThrownBy(() -> Json.parse(text))
                .isInstanceOf(Json.Malformed.class)
                .hasMessageContaining(cause)
                .message()
                .doesNotContain("Feature", "Source", "`");
    }

    @Test
    void depthIsBounded() {
        assertThat(Json.parse("[".repeat(200) + "]".repeat(200))).isNotNull();
        assertThatThrownBy(() -> Json.parse("[".repeat(100_000)))
                .isInstanceOf(Json.Malformed.class)
                .hasMessage("Document nesting depth (201) exceeds the maximum allowed (200)");
    }

    @Test
    void numbersAndStringsAreBounded() {
        assertThat(Json.parse("0." + "1".repeat(999))).isNotNull();
        assertThatThrownBy(() -> Json.parse("1".repeat(1001)))
                .hasMessage("Number value length (1001) exceeds the maximum allowed (1000)");
        assertThatThrownBy(() -> Json.parse('"' + "a".repeat(20_000_001) + '"'))
                .isInstanceOf(Json.Malformed.class)
                .hasMessageContaining("exceeds the maximum allowed (20000000)");
    }

    @Test
    void bytesMustBeUtf8() {
        assertThatThrownBy(() -> Json.parse("[\"café au lait\"]".getBytes(ISO_8859_1)))
                .isInstanceOf(Json.Malformed.class)
                .hasMessageContaining("UTF-8");
    }
}

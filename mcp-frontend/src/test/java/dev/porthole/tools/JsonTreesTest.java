package dev.porthole.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.ejson.Json;
import org.junit.jupiter.api.Test;

class JsonTreesTest {
    @Test
    void everyKindOfParsedValueIsWrittenBack() {
        String text = "{\"b\":[null,true,1,3000000000,9223372036854775808,0.1,12345678901234567.89],\"a\":\"é/\"}";

        assertThat(JsonTrees.toBytes(Json.parse(text))).asString(UTF_8).isEqualTo(text);
    }

    @Test
    void surrogatesAreEscapedWhetherPairedOrNot() {
        assertThat(JsonTrees.toBytes("😀\ud800x")).asString(UTF_8).isEqualTo("\"\\uD83D\\uDE00\\uD800x\"");
    }
}

package dev.porthole.ejson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExtendedJsonTest {
    static BsonValue read(String json) {
        return ExtendedJsonReader.toBson(Json.parse(json), Location.of("filter"));
    }

    private static String write(BsonValue value) {
        String json = ExtendedJsonWriter.toJson(new BsonDocument("v", value));
        return json.substring("{\"v\":".length(), json.length() - 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":[1,true,null,{},[]],\"\":\"é😀\\\"\\\\\\n\\u0000\"}",
                "9007199254740992",
                "{\"$numberLong\":\"-9007199254740993\"}",
                "25.31",
                "-0.0",
                "100.0",
                "1.0E-7",
                "{\"$numberDouble\":\"-Infinity\"}",
                "{\"$numberDouble\":\"1.2345678901234568E18\"}",
                "{\"$numberDecimal\":\"-0.050\"}",
                "{\"$numberDecimal\":\"1E+400\"}",
                "{\"$date\":\"2026-03-01T09:30:00Z\"}",
                "{\"$date\":\"9999-12-31T23:59:59.009Z\"}",
                "{\"$date\":{\"$numberLong\":\"-1\"}}",
                "{\"$oid\":\"65f1c0de9b1e8a3d4c5b6a79\"}",
                "{\"$uuid\":\"3b241101-e2bb-4255-8caf-4136c566a962\"}",
                "{\"$binary\":{\"base64\":\"AQID\",\"subType\":\"02\"}}",
                "{\"$binary\":{\"base64\":\"AQID\",\"subType\":\"04\"}}",
                "{\"$timestamp\":{\"t\":4294967295,\"i\":4294967294}}",
                "{\"$regularExpression\":{\"pattern\":\"^\\\\d\",\"options\":\"im\"}}",
                "{\"$code\":\"f()\",\"$scope\":{\"a\":1}}",
                "{\"$dbPointer\":{\"$ref\":\"a\",\"$id\":{\"$oid\":\"65f1c0de9b1e8a3d4c5b6a79\"}}}",
                "[{\"$minKey\":1},{\"$maxKey\":1},{\"$undefined\":true},{\"$symbol\":\"s\"},{\"$code\":\"f()\"}]"
            })
    void aValueIsWrittenAsItWasReadAndTheDriverAgrees(String json) {
        assertThat(write(read(json))).isEqualTo(json);
        assertThat(read(json)).isEqualTo(BsonDocument.parse("{v: " + json + "}").get("v"));
    }

    @Test
    void randomNumbersDatesAndTextSurviveBothWays() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            BigDecimal decimal = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(12) - 2);
            long millis = random.nextLong() >> (14 + random.nextInt(40));
            int[] codePoints = random.ints(6, 0, 1 << (5 + random.nextInt(16)))
                    .filter(point -> point < 0xD800 || point > 0xDFFF)
                    .toArray();
            for (BsonValue value : List.of(
                    new BsonDouble(Double.longBitsToDouble(random.nextLong())),
                    new BsonDouble(decimal.doubleValue()),
                    new BsonDecimal128(new Decimal128(decimal)),
                    new BsonDateTime(millis),
                    new BsonString(new String(codePoints, 0, codePoints.length)))) {
                assertThat(read(write(value))).isEqualTo(value);
            }
        }
    }

    @Test
    void storedBytesThatAreNotUtf8StillGiveValidJson() throws CharacterCodingException {
        Random random = new Random(2);
        for (int i = 0; i < 20_000; i++) {
            byte[] stored = new byte[5];
            random.nextBytes(stored);
            JsonBuffer out = new JsonBuffer(512);
            out.string(stored, 0, stored.length);

            String json =
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(out.toBytes())).toString();

            assertThat(Json.parse(json).toString().replace("\uFFFD", ""))
                    .isEqualTo(new String(stored, UTF_8).replace("\uFFFD", ""));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"$date": "2026-03-01"}                           | {"$date":"2026-03-01T00:00:00Z"}
            {"$date": 1500}                                   | {"$date":"1970-01-01T00:00:01.500Z"}
            {"$numberLong": 5}                                | 5
            {"$numberDecimal": 25.31}                         | {"$numberDecimal":"25.31"}
            {"$binary": "AQID", "$type": "80"}                | {"$binary":{"base64":"AQID","subType":"80"}}
            {"$regularExpression": {"pattern": "a"}}          | {"$regularExpression":{"pattern":"a","options":""}}
            {"$uuid": "3B241101E2BB42558CAF4136C566A962"}     | {"$uuid":"3b241101-e2bb-4255-8caf-4136c566a962"}
            12345678901234567.89                              | {"$numberDecimal":"12345678901234567.89"}
            9223372036854775809                               | {"$numberDecimal":"9223372036854775809"}
            123456789012345680000                             | 1.2345678901234568E20
            {"$regex": "^a", "$options": "i"}                 | {"$regex":"^a","$options":"i"}
            {"$type": "string"}                               | {"$type":"string"}
            """)
    void looseSpellingsGiveTheCleanValue(String loose, String clean) {
        assertThat(write(read(loose))).isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"$date": "soon"}                               | {"$date": "2026-03-01T09:30:00Z"}
            {"$date": "2026-02-30"}                         | $date is malformed
            {"$date": "20260301"}                           | $date is malformed
            {"$date": 1.5}                                  | $date is malformed
            {"$gt": 1, "$date": "2026-03-01"}               | $date must be the only key
            {"$oid": "abc"}                                 | $oid is malformed
            {"$ObjectId": "65f1c0de9b1e8a3d4c5b6a79"}       | Write it like {"$oid"
            {"$numberInt": "2147483648"}                    | out of range
            {"$numberLong": "1e999999999"}                  | out of range
            {"$numberDouble": "1e999"}                      | out of range
            {"$numberDouble": "1f"}                         | malformed
            {"$numberDecimal": "1e-999999999"}              | out of range
            {"$numberDecimal": "1e2147483647"}              | out of range
            {"$binary": {"base64": "!", "subType": "00"}}   | $binary is malformed
            {"$timestamp": {"t": -1, "i": 0}}               | $timestamp is malformed
            {"$regularExpression": {"pattern": "\\u0000"}}  | NUL
            {"b\\u0000": 1}                                 | NUL
            "\\ud83d"                                       | surrogate
            "\\ude00\\ud83d"                                | surrogate
            """)
    void aMalformedValueIsRefusedByNameAndPath(String json, String reason) {
        assertThatThrownBy(() -> read("{\"a\": [" + json + "]}"))
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.path()).isEqualTo("filter.a[0]"))
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-03-01                       | 2026-03-01T00:00:00Z
            2026-03-01T09:30                 | 2026-03-01T09:30:00Z
            2026-03-01 09:30:05              | 2026-03-01T09:30:05Z
            2026-03-01t09:30:05.5z           | 2026-03-01T09:30:05.500Z
            2026-03-01T09:30:05.123456+02:00 | 2026-03-01T07:30:05.123Z
            2026-03-01 09:30:05 -0530        | 2026-03-01T15:00:05Z
            1969-12-31 23:59:59.250 UTC      | 1969-12-31T23:59:59.250Z
            """)
    void datesAreReadAsPeopleWriteThem(String text, Instant meant) {
        assertThat(TextValues.date(text)).isEqualTo(new BsonDateTime(meant.toEpochMilli()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "paid", "2026-13-01", "2026-03-01-05", "2026-03-01T25:00", "03/01/2026", "1,5", "NaN"})
    void otherTextIsNoneOfTheTypes(String text) {
        assertThat(TextValues.date(text)).isNull();
        assertThat(TextValues.objectId(text)).isNull();
        assertThat(TextValues.uuid(text)).isNull();
        assertThat(TextValues.decimal(text)).isNull();
    }
}

package dev.porthole.ejson;

import static dev.porthole.ejson.ExtendedJsonTest.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.types.Decimal128;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(
        named = "porthole.specTests",
        matches = ".+",
        disabledReason = "set -Dporthole.specTests to the folder that holds MongoDB's bson-corpus")
class BsonCorpusTest {
    @TestFactory
    List<DynamicTest> everyValidCaseSurvivesTheCodec() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("porthole.specTests"), "bson-corpus"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".json")).toList()) {
                for (BsonValue valid :
                        BsonDocument.parse(Files.readString(file)).getArray("valid", new BsonArray())) {
                    BsonDocument test = valid.asDocument();
                    String name = file.getFileName() + ": " + text(test, "description");
                    tests.add(dynamicTest(name, () -> survives(test)));
                }
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    private static void survives(BsonDocument test) {
        byte[] bson = HexFormat.of().parseHex(text(test, "canonical_bson"));
        BsonValue canonical = read(text(test, "canonical_extjson"));
        if (!test.containsKey("lossy")) {
            assertThat(canonical).isEqualTo(new RawBsonDocument(bson));
        }
        assertThat(widened(read(written(bson)))).isEqualTo(widened(canonical));
        for (String form : List.of("relaxed_extjson", "degenerate_extjson")) {
            if (test.containsKey(form)) {
                assertThat(widened(read(text(test, form)))).isEqualTo(widened(canonical));
            }
        }
        if (test.containsKey("degenerate_bson")) {
            assertThat(read(written(HexFormat.of().parseHex(text(test, "degenerate_bson")))))
                    .isEqualTo(canonical);
        }
    }

    private static String written(byte[] bson) {
        JsonBuffer out = new JsonBuffer(512);
        new ExtendedJsonWriter(out, Integer.MAX_VALUE).document(new BsonCursor(bson, 0, bson.length));
        return new String(out.toBytes(), UTF_8);
    }

    /** Relaxed Extended JSON keeps neither the width of an integer nor the sign of a NaN. */
    private static BsonValue widened(BsonValue value) {
        if (value instanceof BsonDocument document) {
            BsonDocument copy = new BsonDocument();
            document.forEach((key, member) -> copy.put(key, widened(member)));
            return copy;
        }
        if (value.isDecimal128() && value.asDecimal128().getValue().isNaN()) {
            return new BsonDecimal128(Decimal128.NaN);
        }
        return value.isInt32() ? new BsonInt64(value.asInt32().getValue()) : value;
    }

    private static String text(BsonDocument test, String key) {
        return test.getString(key).getValue();
    }
}

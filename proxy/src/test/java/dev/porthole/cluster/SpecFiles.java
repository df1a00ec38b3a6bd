package dev.porthole.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;

/** The test files of MongoDB's specifications, from the folder that {@code -Dporthole.specTests} names. */
final class SpecFiles {
    static final String PROPERTY = "porthole.specTests";

    private SpecFiles() {}

    static Map<String, BsonDocument> read(String suite) throws IOException {
        Path root = Path.of(System.getProperty(PROPERTY));
        Map<String, BsonDocument> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root.resolve(suite))) {
            for (Path path :
                    paths.filter(file -> file.toString().endsWith(".json")).toList()) {
                files.put(root.relativize(path).toString(), BsonDocument.parse(Files.readString(path)));
            }
        }
        assertThat(files).as(suite).isNotEmpty();
        return files;
    }

    static Stream<DynamicTest> each(String suite, BiConsumer<String, BsonDocument> check) throws IOException {
        return read(suite).entrySet().stream()
                .map(file ->
                        DynamicTest.dynamicTest(file.getKey(), () -> check.accept(file.getKey(), file.getValue())));
    }

    static void inapplicable(String name, String reason) {
        System.out.println("inapplicable: " + name + ": " + reason);
        Assumptions.abort(reason);
    }

    static List<BsonDocument> documents(BsonDocument parent, String key) {
        return parent.getArray(key, new BsonArray()).stream()
                .map(BsonValue::asDocument)
                .toList();
    }

    /** Null for a key that is absent or null. */
    static String text(BsonDocument parent, String key) {
        return parent.isString(key) ? parent.getString(key).getValue() : null;
    }

    static boolean flag(BsonDocument parent, String key) {
        return parent.isBoolean(key) && parent.getBoolean(key).getValue();
    }

    static long number(BsonDocument parent, String key, long otherwise) {
        return parent.isNumber(key) ? parent.getNumber(key).longValue() : otherwise;
    }
}

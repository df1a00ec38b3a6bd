package dev.porthole.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.command.PageLimits;
import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.logging.LogLevel;
import dev.porthole.transport.HttpSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final String URI = "mongodb://reader:s3cret@localhost";

    private final Map<String, String> variables =
            new HashMap<>(Map.of("MONGODB_URI", URI, "MONGODB_ALLOWED_DATABASES", " shop, depot,shop "));

    @Test
    void theDefaultsAreThoseOfTheManual() {
        Settings settings = read();

        assertThat(settings.allowedDatabases()).containsExactly("shop", "depot");
        assertThat(settings.proxy().connectTimeout()).isEqualTo(Duration.ofSeconds(5));
        assertThat(settings.proxy().queryTimeout()).isEqualTo(Duration.ofSeconds(10));
        assertThat(settings.proxy().pages()).isEqualTo(new PageLimits(50, 200, 262_144));
        assertThat(settings.maxMessageBytes()).isEqualTo(1_048_576);
        assertThat(settings.logLevel()).isEqualTo(LogLevel.INFO);
        assertThat(settings.http()).isNull();
        assertThat(settings.toString()).doesNotContain("s3cret");
    }

    @Test
    void httpListensOnLoopbackByDefault() {
        variables.put("MCP_TRANSPORT", "HTTP");

        assertThat(read().http()).isEqualTo(new HttpSettings("127.0.0.1", 3000, Set.of(), null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1000", " 1000 ", "1e3", "1000.0", "+1000", "0x3e8"})
    void aNumberMayBeWrittenAsJavaScriptReadsIt(String thousand) {
        variables.put("MCP_MAX_PAGE_SIZE", thousand);

        assertThat(read().proxy().pages().maxRows()).isEqualTo(1000);
    }

    @Test
    void aSmallMaximumLowersTheDefaultPage() {
        variables.put("MCP_MAX_PAGE_SIZE", "10");

        assertThat(read().proxy().pages().defaultRows()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({
        "MONGODB_URI, postgres://reader:s3cret@localhost, MONGODB_URI: must start with mongodb://",
        "MONGODB_URI, '', MONGODB_URI: is required",
        "MONGODB_URI_FILE, s3cret, MONGODB_URI: set either",
        "MONGODB_ALLOWED_DATABASES, ' , ', MONGODB_ALLOWED_DATABASES: must hold at least one",
        "MONGODB_QUERY_TIMEOUT_MS, 10s3cret, MONGODB_QUERY_TIMEOUT_MS: must be a whole number",
        "MONGODB_CONNECT_TIMEOUT_MS, 0, MONGODB_CONNECT_TIMEOUT_MS: must be a whole number from 1 up",
        "MCP_MAX_RESPONSE_BYTES, 1.5, MCP_MAX_RESPONSE_BYTES: must be a whole number",
        "MCP_DEFAULT_PAGE_SIZE, 201, MCP_DEFAULT_PAGE_SIZE: must not be larger than MCP_MAX_PAGE_SIZE",
        "MCP_TRANSPORT, sse, 'MCP_TRANSPORT: must be one of stdio, http'",
        "MCP_HTTP_PORT, 70000, MCP_HTTP_PORT: must be a whole number from 1 to 65535",
        "MCP_HTTP_ALLOWED_HOSTS, https://data.example, MCP_HTTP_ALLOWED_HOSTS: each entry must be a name",
        "MCP_HTTP_TLS_CERT_PATH, tls.crt, MCP_HTTP_TLS_KEY_PATH: is required",
        "LOG_LEVEL, loud, 'LOG_LEVEL: must be one of debug, info, warn, error, silent'"
    })
    void aMistakeIsNamedWithItsReasonAndNoValue(String name, String value, String message) {
        variables.put(name, value);

        assertThatThrownBy(this::read).hasMessageStartingWith(message).hasMessageNotContaining("s3cret");
    }

    @Test
    void everyMistakeIsReportedAtOnce() {
        variables.clear();
        variables.put("LOG_LEVEL", "loud");

        assertThatThrownBy(this::read)
                .isInstanceOfSatisfying(
                        InvalidSettings.class, e -> assertThat(e.mistakes()).hasSize(3));
    }

    @Test
    void aSecretIsReadFromItsFileAsAnEditorSavedIt(@TempDir Path folder) throws IOException {
        variables.remove("MONGODB_URI");
        Path file = Files.writeString(folder.resolve("uri"), "\uFEFF" + URI + "\r\n");
        variables.put("MONGODB_URI_FILE", file.toString());

        assertThat(read().proxy().uri()).isEqualTo(URI);
    }

    @Test
    void aSecretGivenInPlaceOfItsFileIsNotRepeated() {
        variables.put("MONGODB_URI_FILE", variables.remove("MONGODB_URI"));

        assertThatThrownBy(this::read)
                .hasMessageStartingWith("MONGODB_URI_FILE: cannot read the file: it does not exist")
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @CsvSource({
        "/no/such/uri, it does not exist",
        "~/uri, so write the absolute path",
        "${HOME}/uri, so write the absolute path",
        "secrets/uri, a relative path starts at HERE"
    })
    void aMissingFileSaysHowItsPathWasRead(String path, String ending) {
        variables.remove("MONGODB_URI");
        variables.put("MONGODB_URI_FILE", path);

        assertThatThrownBy(this::read).hasMessageEndingWith(ending.replace("HERE", System.getProperty("user.dir")));
    }

    private Settings read() {
        Environment environment = new Environment(variables);
        Settings settings = Settings.read(environment);
        environment.verify();
        return settings;
    }
}

package dev.porthole.cli.authoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.FieldType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampledFieldTest {
    private static final List<String> WORDS =
            List.of("amber basalt cedar delta ember fjord garnet harbor indigo juniper kelp lotus maple nectar onyx"
                    .split(" "));

    private static SampledField sample(int size, IntFunction<String> document) {
        return SampledField.of(IntStream.range(0, size)
                .mapToObj(document)
                .map(BsonDocument::parse)
                .toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ops@example.com",
                "ops@example,com",
                "65f1c0de9b1e8a3d4c5b6a79",
                "fdb1c0de-e2bb-4255-8caf-4136c566a962",
                "cus_NffrFeUfNV2Hib",
                "user1042",
                "10442",
                "2026-03-01",
                "10.0.0.1",
                "https://example.com/a",
                "+15550100"
            })
    void aKeyThatLooksLikeAValueIsNeverNamedEvenInOneDocument(String key) {
        SampledField sample = sample(1, i -> "{state: {'" + key + "': {n: 1}}, '" + key + "': 1, name: 'a'}");

        assertThat(sample.byPath()).containsOnlyKeys("state", "name");
        assertThat(sample.byPath().get("state").isKeyedByData()).isTrue();
    }

    @Test
    void plainWordsAreDataWhereTheyVaryOrTheirObjectIsNamedAsAMap() {
        SampledField sample = sample(60, i -> """
                {state: {%s: 1}, %s: true, balances: {acme: 1, zenith: 2.5}, loginByHost: {alpha: 1},
                 owner: 'orbit', share: {orbit: 1}, quota: {'Acme Corp': 1}}""".formatted(WORDS.get(i % 3), WORDS.get(i % 15)));

        assertThat(sample.byPath()).containsOnlyKeys("state", "balances", "loginByHost", "owner", "share", "quota");
    }

    @Test
    void ordinaryNamesAreKept() {
        SampledField sample = sample(40, i -> """
                {'Order Total (EUR)': 1, prénom: 'a', __v: 0, sha256: 'x', address: {line1: 'a', city: 'b'%s},
                 dimensions: {width: 1, height: 2}, items: [{sku: 'a', qty: 1}], createdBy: {kind: 'a', ref: 'b'},
                 lines: [{from: 1, to: 2}], s3Bucket: 'b'}""".formatted(i % 8 == 0 ? ", line2: 'c'" : ""));

        assertThat(sample.byPath().values()).allMatch(field -> field.withheld() == 0);
        assertThat(sample.withheld()).isZero();
    }

    @Test
    void aFieldHasATypeOnlyIfItsValuesAgree() {
        SampledField sample = sample(
                2,
                i -> List.of("{a: [1], b: 1, c: 1, d: 'x'}", "{a: 2, b: 1.5, c: 'x', d: null}")
                        .get(i));

        assertThat(sample.children().values())
                .extracting(SampledField::type)
                .containsExactly(FieldType.INT, FieldType.NUMBER, null, FieldType.STRING);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            write to ops@example.com       | EMAIL
            4111 1111 1111 1111            | CARD
            4111111111111111               | CARD
            DE89 3704 0044 0532 0130 00    | BANK
            000-12-3456                    | IDENTITY
            +1 (555) 010-0000              | PHONE
            $2b$10$abcdefghijklmnopqrstuv  | CREDENTIAL
            amqp://app:example@queue/jobs  | CREDENTIAL
            192.0.2.1                      | NETWORK
            2026-03-01T09:30:00+02:00      |
            ORD-2026-000123                |
            65f1c0de9b1e8a3d4c5b6a79       |
            """)
    void sensitiveValuesAreKnownByTheirLook(String value, Sensitive kind) {
        assertThat(sample(1, i -> "{v: '" + value + "'}").children().get("v").sensitiveValues())
                .isEqualTo(kind);
    }

    @Test
    void longSerialNumbersAreNotTakenForCards() {
        SampledField sample = sample(100, i -> "{v: '" + (4_000_000_000_000_000L + i) + "'}");

        assertThat(sample.children().get("v").sensitiveValues()).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "passwordHash, CREDENTIAL",
        "APIKey, CREDENTIAL",
        "refresh_tokens, CREDENTIAL",
        "e-mail, EMAIL",
        "dateOfBirth, BIRTH",
        "lastLoginIP, NETWORK",
        "shipping,",
        "author,",
        "discarded,",
        "passengers,",
        "zip,"
    })
    void sensitiveNamesAreKnownByWholeWords(String name, Sensitive kind) {
        assertThat(Sensitive.byName(name)).isEqualTo(kind);
    }
}

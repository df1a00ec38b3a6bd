package dev.porthole.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterUriTest {
    @ParameterizedTest
    @CsvSource({
        "authMechanism=MONGODB-AWS, MONGODB-AWS",
        "authMechanism=MONGODB-OIDC, MONGODB-OIDC",
        "authMechanism=GSSAPI, GSSAPI",
        "authMechanism=PLAIN, PLAIN",
        "authMechanismProperties=AWS_SESSION_TOKEN:hunter2, authMechanismProperties",
        "authMechanism=MONGODB-X509, x509",
        "tlsCRLFile=list.pem, tlsCRLFile",
        "sslValidate=true, sslValidate",
        "tlsDisableOCSPEndpointCheck=false, tlsDisableOCSPEndpointCheck",
        "proxyHost=127.0.0.1, proxyHost",
        "tls=yes, tls must be true or false",
        "tls=true&ssl=false, disagree",
        "tls=true&tls=false, twice",
        "tls=false&tlsCAFile=ca.pem, tls=false",
        "tlsInsecure=false&tlsAllowInvalidHostnames=false, tlsInsecure",
        "tlsCAFile=missing.pem, tlsCAFile missing.pem cannot be read",
        "tlsCertificateKeyFilePassword=hunter2%, tlsCertificateKeyFilePassword",
        "maxPoolSize=0, maxPoolSize",
        "maxPoolSize=many, maxpoolsize",
        "heartbeatFrequencyMS=10, heartbeatFrequencyMS",
        "readPreference=closest, readpreference",
        "readConcernLevel=strong, readconcernlevel",
        "readPreference=secondary&maxStalenessSeconds=30, maxStalenessSeconds",
        "directConnection=maybe, directConnection"
    })
    void anOptionThatCannotBeHonouredStopsTheStartByName(String options, String named) {
        assertThatThrownBy(() -> load("mongodb://user:hunter2@127.0.0.1/?" + options))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(named)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user:hunter2@127.0.0.1",
                "mongodb://user:hunter2",
                "mongodb://user:hunter2/x@127.0.0.1",
                "mongodb://user:12/hunter2@127.0.0.1",
                "mongodb://user:12/x?hunter2=1@127.0.0.1",
                "mongodb://user:12?hunter2=1@127.0.0.1",
                "mongodb://user:x@hunter2@127.0.0.1",
                "mongodb://user:x@hunter2?y@127.0.0.1",
                "mongodb://user:x@hunter2/y@127.0.0.1",
                "mongodb://user:hunter2%zz@127.0.0.1",
                "mongodb://user:hunter2:x@127.0.0.1",
                "mongodb://user:hunter2@",
                "mongodb://user:hunter2@127.0.0.1:99999",
                "mongodb://user:hunter2@127.0.0.1/?hunter2",
                "mongodb+srv://user:hunter2@db.shop.test:27017"
            })
    void noMistakeEchoesThePassword(String uri) {
        assertThatThrownBy(() -> load(uri))
                .isInstanceOf(IllegalArgumentException.class)
                .hasNoCause()
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aStringAsPeoplePasteItIsTaken() {
        ClusterUri uri = load(" mongodb://user:p%40ss+@127.0.0.1?retryWrites=true&w=majority&appName=Cluster0&\n");

        assertThat(uri.credential().getPassword()).containsExactly("p@ss+".toCharArray());
        assertThat(uri.applicationName()).isEqualTo("Cluster0");
        assertThat(uri.options().warnings()).isEmpty();
    }

    @Test
    void aHarmlessOptionWithoutEffectIsNamedInAWarning() {
        assertThat(load("mongodb://127.0.0.1/?socketTimeoutMS=5").options().warnings())
                .containsExactly("the option socketTimeoutMS has no effect");
    }

    @Test
    void namingACertificateTurnsTlsOn() {
        assertThat(ClusterUri.parse("mongodb://127.0.0.1/?tlsCAFile=ca.pem").usesTls())
                .isTrue();
    }

    private static ClusterUri load(String text) {
        ClusterUri uri = ClusterUri.parse(text);
        if (uri.usesTls()) {
            uri.options().loadTls(uri.options().readTlsFiles());
        }
        return uri;
    }
}

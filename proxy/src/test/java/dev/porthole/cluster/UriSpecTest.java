package dev.porthole.cluster;

import static dev.porthole.cluster.SpecFiles.documents;
import static dev.porthole.cluster.SpecFiles.flag;
import static dev.porthole.cluster.SpecFiles.number;
import static dev.porthole.cluster.SpecFiles.text;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mongodb.ServerAddress;
import dev.porthole.wire.WireFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Parses and looks up only, against a name server of its own. Nothing connects to the hosts that a file names. */
@EnabledIfSystemProperty(named = SpecFiles.PROPERTY, matches = ".+")
class UriSpecTest {
    private static final String ZONE = ".test.build.10gen.cc";

    /** Strings that are valid for a driver and stop Porthole's start, by what they hold. */
    private static final List<Map.Entry<String, String>> REFUSED = List.of(
            entry("\\.sock(?:[,/?]|$)", "Unix sockets are not supported"),
            entry("authMechanism(?:=(?!SCRAM|MONGODB-X509)|Properties)", "the login mechanism is not supported"),
            entry("MONGODB-X509", "X.509 without a client certificate could never log in"),
            entry("proxy(?:Host|Port|Username|Password)", "SOCKS proxies are not supported"),
            entry("tlsDisable\\w+=false", "revocation checks are not supported"),
            entry("//[^:@/]+@", "a user without a password could never log in"),
            entry("readConcernLevel=arbitrary", "a level that no supported server knows stops the start"),
            entry("maxPoolSize=0", "the pool is always bounded"));

    /** Every option that has an effect. */
    private static final Map<String, Function<ClusterUri, Object>> OPTIONS = Map.ofEntries(
            entry("appname", ClusterUri::applicationName),
            entry("authmechanism", uri -> uri.credential().getMechanism()),
            entry("compressors", uri -> uri.options().compressors()),
            entry("directconnection", ClusterUri::isDirect),
            entry("heartbeatfrequencyms", ClusterUri::heartbeatMs),
            entry("loadbalanced", ClusterUri::isLoadBalanced),
            entry("localthresholdms", ClusterUri::localThresholdMs),
            entry("maxconnecting", ClusterUri::maxConnecting),
            entry("maxidletimems", ClusterUri::maxIdleMs),
            entry("maxpoolsize", ClusterUri::maxPoolSize),
            entry("minpoolsize", ClusterUri::minPoolSize),
            entry("readconcernlevel", uri -> uri.readConcern().getLevel().getValue()),
            entry("readpreference", uri -> uri.readPreference().getName()),
            entry("readpreferencetags", uri -> uri.readPreference().toDocument().get("tags")),
            entry("maxstalenessseconds", uri ->
                    (int) number(uri.readPreference().toDocument(), "maxStalenessSeconds", 0)),
            entry("replicaset", ClusterUri::replicaSet),
            entry("srvmaxhosts", ClusterUri::srvMaxHosts),
            entry("srvservicename", ClusterUri::srvServiceName),
            entry("ssl", ClusterUri::usesTls),
            entry("tls", ClusterUri::usesTls),
            entry("zlibcompressionlevel", uri -> uri.options().zlibLevel()));

    @AutoClose
    private final MockDns dns = new MockDns();

    UriSpecTest() throws IOException {}

    @TestFactory
    List<DynamicTest> connectionStrings() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (String suite : List.of("connection-string", "uri-options")) {
            SpecFiles.read(suite).forEach((file, content) -> {
                for (BsonDocument test : documents(content, "tests")) {
                    String name = file + ", " + text(test, "description");
                    tests.add(DynamicTest.dynamicTest(name, () -> verifyString(name, test)));
                }
            });
        }
        return tests;
    }

    private static void verifyString(String name, BsonDocument test) {
        String text = text(test, "uri");
        Throwable refusal = catchThrowable(() -> parse(text));
        if (!flag(test, "valid")) {
            assertThat(refusal).as(name).isInstanceOf(IllegalArgumentException.class);
            return;
        }
        if (refusal instanceof IllegalArgumentException) {
            for (var rule : REFUSED) {
                if (Pattern.compile(rule.getKey(), Pattern.CASE_INSENSITIVE)
                        .matcher(text)
                        .find()) {
                    SpecFiles.inapplicable(name, rule.getValue());
                }
            }
            if (flag(test, "warning")) {
                SpecFiles.inapplicable(name, "a bad value stops the start, where a driver only warns");
            }
        }
        assertThat(refusal).as(name).isNull();
        ClusterUri uri = parse(text);
        if (flag(test, "warning") && text.matches("(?i).*[?&](wTimeoutMS|journal|retryWrites)=.*")) {
            SpecFiles.inapplicable(name, "options for writing are not read");
        }
        if (flag(test, "warning")) {
            assertThat(uri.options().warnings()).as(name).isNotEmpty();
        }
        if (test.isArray("hosts")) {
            assertThat(uri.hosts())
                    .containsExactlyInAnyOrderElementsOf(documents(test, "hosts").stream()
                            .map(host -> new ServerAddress(text(host, "host"), (int) number(host, "port", 27017)))
                            .toList());
        }
        if (test.isDocument("auth")) {
            BsonDocument auth = test.getDocument("auth");
            verifyCredential(uri, text(auth, "username"), text(auth, "password"), text(auth, "db"));
        }
        verifyOptions(name, uri, test);
    }

    private static ClusterUri parse(String text) {
        ClusterUri uri = ClusterUri.parse(text);
        uri.usesTls();
        return uri;
    }

    private static void verifyCredential(ClusterUri uri, String user, String password, String database) {
        if (user != null) {
            assertThat(uri.credential().getUserName()).isEqualTo(user);
            assertThat(new String(uri.credential().getPassword())).isEqualTo(password == null ? "" : password);
            assertThat(uri.credential().getSource()).isEqualTo(database == null ? "admin" : database);
        }
    }

    private static void verifyOptions(String name, ClusterUri uri, BsonDocument test) {
        if (!test.isDocument("options")) {
            return;
        }
        test.getDocument("options").forEach((option, expected) -> {
            String key = option.toLowerCase(Locale.ROOT);
            if (OPTIONS.containsKey(key)) {
                assertThat(bsonOf(OPTIONS.get(key).apply(uri))).as(name).isEqualTo(expected);
            } else if (key.startsWith("tls")) {
                assertThat(bsonOf(
                                expected.isBoolean()
                                        ? uri.options().flag(key)
                                        : uri.options().text(key)))
                        .isEqualTo(expected);
            } else if (key.equals("authsource") && uri.credential() != null) {
                assertThat(bsonOf(uri.credential().getSource())).isEqualTo(expected);
            }
        });
    }

    private static BsonValue bsonOf(Object value) {
        return new Document("value", value).toBsonDocument().get("value");
    }

    @TestFactory
    Stream<DynamicTest> seedLists() throws IOException {
        publishZone();
        return SpecFiles.each("initial-dns-seedlist-discovery", (name, test) -> {
            if (flag(test, "error")) {
                assertThatThrownBy(() -> seeds(test))
                        .isInstanceOfAny(IllegalArgumentException.class, WireFailure.class);
                return;
            }
            SrvRecords.Seeds seeds = seeds(test);
            if (test.isArray("seeds")) {
                assertThat(seeds.hosts())
                        .map(host -> bsonOf(host.toString()))
                        .containsExactlyInAnyOrderElementsOf(test.getArray("seeds"));
            } else {
                assertThat(seeds.hosts()).hasSize((int) number(test, "numSeeds", -1));
            }
            BsonDocument parsed = test.getDocument("parsed_options", new BsonDocument());
            verifyCredential(seeds.uri(), text(parsed, "user"), text(parsed, "password"), text(parsed, "db"));
            verifyOptions(name, seeds.uri(), test);
        });
    }

    private SrvRecords.Seeds seeds(BsonDocument test) {
        return new SrvRecords(ClusterUri.parse(text(test, "uri")), dns.resolver()).seeds();
    }

    /** The records that the suite expects to find. */
    private void publishZone() {
        String host = "localhost" + ZONE;
        for (int number : new int[] {3, 5, 6, 7, 8, 10, 11, 20, 21}) {
            srv(number, host + ":27017");
        }
        srv(1, host + ":27017", host + ":27018");
        srv(2, host + ":27018", host + ":27019");
        srv(12, "localhost.build.10gen.cc:27017");
        srv(13, "test.build.10gen.cc:27017");
        srv(14, "localhost.not-test.build.10gen.cc:27017");
        srv(15, "localhost.test.not-build.10gen.cc:27017");
        srv(16, "localhost.test.build.not-10gen.cc:27017");
        srv(17, "localhost.test.build.10gen.not-cc:27017");
        srv(18, "localhost.sub" + ZONE + ":27017");
        srv(19, "localhost.evil.build.10gen.cc:27017", host + ":27017");
        srv(23, host + ":8000");
        srv(24, host + ":8000");
        dns.srv("_customname._tcp.test22" + ZONE, host + ":27017", host + ":27018");
        dns.txt("test5" + ZONE, "replicaSet=repl0&authSource=thisDB");
        dns.txt("test6" + ZONE, "replicaSet=repl0", "authSource=otherDB");
        dns.txt("test7" + ZONE, "ssl=false");
        dns.txt("test8" + ZONE, "authSource");
        dns.txt("test10" + ZONE, "socketTimeoutMS=500");
        dns.txt("test11" + ZONE, "replicaS|et=rep|l0");
        dns.txt("test21" + ZONE, "loadBalanced=false");
        dns.txt("test24" + ZONE, "loadBalanced=true");
    }

    private void srv(int number, String... targets) {
        dns.srv("_mongodb._tcp.test" + number + ZONE, targets);
    }
}

package dev.porthole.demo.tour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeptShopTest {
    private Path note;
    private KeptShop shop;

    @BeforeEach
    void chooseFolder(@TempDir Path temporary) throws IOException {
        note = Files.createDirectory(temporary.resolve("kept shop")).resolve("shop.json");
        shop = new KeptShop(note.getParent());
    }

    @AfterEach
    void down() {
        shop.down();
    }

    @Test
    void theDatabaseStaysUpThroughAResetUntilItIsTakenDown() throws IOException {
        String uri = shop.up();
        assertThat(shop.up()).isEqualTo(uri);
        try (MongoClient root = MongoClients.create(noted("root"));
                MongoClient reader = MongoClients.create(uri)) {
            orders(root).drop();
            shop.reset();
            assertThat(orders(reader).countDocuments()).isEqualTo(120);
        }

        assertThat(shop.down()).isTrue();

        assertThat(Loopback.accepts(URI.create(uri).getPort())).isFalse();
        assertThat(shop.down()).isFalse();
        assertThatThrownBy(shop::reset).hasMessageContaining("demo/run up");
    }

    @Test
    void theServerEndsEvenWhenItsJvmIsKilled() throws IOException {
        int port = URI.create(shop.up()).getPort();
        assertThat(Loopback.accepts(port)).isTrue();

        ProcessHandle.of(Long.parseLong(noted("keeper"))).orElseThrow().destroyForcibly();

        Waiting.until("the server has ended", () -> !Loopback.accepts(port));
    }

    @Test
    void aStaleNoteNeverStopsAnotherProgram() throws IOException {
        Process bystander = new ProcessBuilder("cat").start();
        Files.writeString(note, "{\"keeper\": " + bystander.pid() + "}");

        assertThat(shop.down()).isFalse();

        assertThat(bystander.isAlive()).isTrue();
        bystander.destroy();
    }

    private String noted(String name) throws IOException {
        return Reply.parse(Files.readString(note)).path(name).asString();
    }

    private static MongoCollection<Document> orders(MongoClient client) {
        return client.getDatabase(Shop.DATABASE).getCollection("orders");
    }
}

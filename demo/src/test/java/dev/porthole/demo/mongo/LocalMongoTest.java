package dev.porthole.demo.mongo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoException;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.porthole.demo.process.Loopback;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class LocalMongoTest {
    @Test
    void aReaderOfASecuredServerCannotWrite() {
        try (LocalMongo mongo = LocalMongo.startSecured();
                MongoClient reader = MongoClients.create(mongo.createReader("reader", "shop"))) {
            orders(mongo.client()).insertOne(new Document());

            assertThat(orders(reader).countDocuments()).isOne();
            assertThatThrownBy(() -> orders(reader).insertOne(new Document()))
                    .isInstanceOf(MongoException.class)
                    .hasMessageContaining("not authorized");
        }
    }

    @Test
    void aKilledServerComesBackOnItsPortWithItsData() {
        try (MongoProcess mongod = MongoProcess.mongod()) {
            int port = mongod.port();
            orders(mongod.client()).withWriteConcern(WriteConcern.JOURNALED).insertOne(new Document());

            mongod.kill();
            assertThat(Loopback.accepts(port)).isFalse();
            mongod.restart();

            assertThat(mongod.port()).isEqualTo(port);
            assertThat(orders(mongod.client()).countDocuments()).isOne();
        }
    }

    @Test
    void aServerThatCannotStartSaysWhy() {
        assertThatThrownBy(() -> MongoProcess.mongod("--noSuchFlag")).hasMessageContaining("unrecognised option");
    }

    private static MongoCollection<Document> orders(MongoClient client) {
        return client.getDatabase("shop").getCollection("orders");
    }
}

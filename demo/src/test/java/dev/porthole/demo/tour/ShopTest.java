package dev.porthole.demo.tour;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.ne;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import dev.porthole.demo.mongo.LocalMongo;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShopTest {
    @BeforeAll
    static void load() {
        Shop.load(LocalMongo.shared().client());
    }

    @ParameterizedTest
    @CsvSource({"customers, 5", "products, 8", "orders, 120", "invoices, 48"})
    void eachCollectionHasItsStatedSize(String name, long size) {
        assertThat(collection(name).countDocuments()).isEqualTo(size);
    }

    @Test
    void twelveOrdersLackTheDeletedFieldSoTheTwoScopesDiffer() {
        assertThat(collection("orders").countDocuments(exists("deleted", false)))
                .isEqualTo(12);
        assertThat(collection("orders").countDocuments(eq("deleted", false))).isEqualTo(101);
        assertThat(collection("orders").countDocuments(ne("deleted", true))).isEqualTo(113);
    }

    @Test
    void sixInvoicesAreDisputed() {
        assertThat(collection("invoices").countDocuments(eq("disputed", true))).isEqualTo(6);
    }

    @Test
    void everyLoadGivesTheSameDocumentsEachWithSomethingToHide() {
        List<Document> first = everything();

        Shop.load(LocalMongo.shared().client());

        assertThat(everything())
                .isEqualTo(first)
                .allMatch(document -> document.toJson().contains(Shop.SECRET));
    }

    private static List<Document> everything() {
        return Stream.of("customers", "products", "orders", "invoices")
                .flatMap(name -> collection(name).find().into(new ArrayList<>()).stream())
                .toList();
    }

    private static MongoCollection<Document> collection(String name) {
        return LocalMongo.shared().client().getDatabase(Shop.DATABASE).getCollection(name);
    }
}

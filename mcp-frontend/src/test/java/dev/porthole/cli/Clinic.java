package dev.porthole.cli;

import com.mongodb.client.MongoDatabase;
import dev.porthole.demo.mongo.LocalMongo;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;

/** Data for the operator's commands that is not the demo's. Every stored text holds {@link #MARK}. */
final class Clinic {
    static final String DATABASE = "clinic";
    static final String MARK = "qzx";

    private Clinic() {}

    static void load(LocalMongo mongo) {
        MongoDatabase clinic = mongo.client().getDatabase(DATABASE);
        var visits = clinic.getCollection("visits", BsonDocument.class);
        visits.insertMany(IntStream.range(0, 60).mapToObj(Clinic::visit).toList());
        visits.createIndex(BsonDocument.parse("{orgId: 1, bookedAt: -1}"));
        visits.createIndex(BsonDocument.parse("{'room.wing': 'hashed'}"));
        visits.createIndex(BsonDocument.parse("{contact: 1, fee: 1}"));
        clinic.createView("rooms", "visits", List.of(BsonDocument.parse("{$project: {'room.wing': 1}}")));
        clinic.createCollection("waitlist");
    }

    private static BsonDocument visit(int n) {
        return BsonDocument.parse(
                """
                {orgId: 'qzx-%d', bookedAt: {$date: '2026-03-%02dT09:00:00Z'}, fee: {$numberDecimal: '%d.50'},
                 room: {wing: 'qzx', étage: 2, doorPin: 'qzx'}, contact: 'qzx%d@example.com', passwordHash: 'qzx',
                 seenBy: {'qzx%d@example.com': {times: 1}}, share: {qzx%c: 1}%s}""".formatted(n % 2, 1 + n % 28, n, n, n, 'a' + n % 5, n % 3 == 0 ? "" : ", deleted: " + (n % 3 == 1)));
    }

    /** A policy for the visits, written with single quotes. */
    static String policy(String visits) {
        return ("{'version': 1, 'databases': {'clinic': {'collections': {'visits': {" + visits + "}}}}}")
                .replace('\'', '"');
    }
}

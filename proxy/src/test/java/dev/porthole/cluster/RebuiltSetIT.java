package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.readAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.mongo.ReplicaSet;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;

class RebuiltSetIT {
    @Test
    void aSetThatCountsItsElectionsAnewIsUsed() throws IOException {
        try (ReplicaSet set = ReplicaSet.start(1)) {
            MongoProcess member = set.primary();
            Observed server = new Observed(member.client());
            Path data = Path.of(server.admin("{getCmdLineOpts: 1}")
                    .getEmbedded(List.of("parsed", "storage", "dbPath"), String.class));
            member.restart();
            set.primary();
            server.fill("few", 3, "");
            try (PoolClient client = new PoolClient(set.uri())) {
                assertThat(client.read(readAll("few"))).hasSize(3);
                ObjectId before = server.admin("{hello: 1}").getObjectId("electionId");

                member.kill();
                Folders.delete(data);
                Files.createDirectories(data);
                member.restart();
                // The driver's own client would refuse the new primary as well.
                try (MongoClient fresh = MongoClients.create(member.uri() + "/?directConnection=true")) {
                    Observed rebuilt = new Observed(fresh);
                    rebuilt.admin("{replSetInitiate: {_id: 'rs0', members: [{_id: 0, host: '%s'}]}}"
                            .formatted(member.address()));
                    Waiting.until(
                            "it is primary", () -> rebuilt.admin("{hello: 1}").getBoolean("isWritablePrimary"));
                    rebuilt.fill("few", 5, "");
                    assertThat(rebuilt.admin("{hello: 1}").getObjectId("electionId"))
                            .isLessThan(before);
                }

                assertThat(client.read(readAll("few"))).hasSize(5);
            }
        }
    }
}

package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.mongo.ReplicaSet;
import org.junit.jupiter.api.Test;

class ReadConcernIT {
    @Test
    void aCountIsAnsweredUnderEveryReadConcern() {
        try (ReplicaSet set = ReplicaSet.start(1)) {
            Server server = new Server(
                    set.uri(), set.client(), null, null, Server.standalone().version());
            for (String level : new String[] {"local", "available", "majority", "linearizable", "snapshot"}) {
                try (Scene scene = new Scene(server)) {
                    scene.uri += "&readConcernLevel=" + level;
                    scene.expose("notes", Scene.ofAcme("n"), "{tenant: 'acme', n: 1}", "{tenant: 'other', n: 1}");

                    assertThat(scene.count("notes", "{n: 1}")).as(level).isOne();
                }
            }
        }
    }
}

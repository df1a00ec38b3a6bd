package dev.porthole.promise;

import org.junit.jupiter.api.AutoClose;

/** Gives each test a database of its own. {@link ShardedTest} runs the same tests on another server. */
abstract class SceneTestBase {
    @AutoClose
    final Scene scene = new Scene(server());

    Server server() {
        return Server.standalone();
    }
}

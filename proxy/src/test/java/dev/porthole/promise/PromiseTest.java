package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PromiseTest {
    @Test
    void everyAnswerIsTheOneThatTheVisibleDataAloneGives() {
        try (Server server = Boolean.getBoolean("porthole.sharded") ? Server.sharded() : Server.withAccounts()) {
            assertKept(new Survey(server)
                    .run(
                            Long.getLong("porthole.seed", 1),
                            Integer.getInteger("porthole.queries", 1600),
                            Survey.QUERIES_PER_WORLD));
        }
    }

    static void assertKept(Survey survey) {
        System.out.println(survey.tally());
        assertThat(survey.failures.size())
                .withFailMessage(survey::shortestFailures)
                .isZero();
        // A generator that drifted towards refusals, errors or empty answers would pass while it shows nothing.
        assertThat(survey.withRows()).isGreaterThan(survey.asked() / 2);
        assertThat(survey.count(Judge.Outcome.MIRROR_COMPARED)).isGreaterThan(survey.asked() / 2);
        assertThat(survey.count(Judge.Outcome.ERROR_BY_PLAN)).isLessThanOrEqualTo(1 + survey.asked() / 50);

        assertThat(survey.count(Judge.Outcome.SEVERAL_ANSWERS)).isLessThanOrEqualTo(3 + survey.asked() / 500);
    }
}

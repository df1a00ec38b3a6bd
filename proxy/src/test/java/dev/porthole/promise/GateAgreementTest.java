package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.gate.GateRefusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The planner and the gate have rules of their own, and a disagreement would cost a query its indexes. */
class GateAgreementTest {
    @Test
    void theGatePassesBothPlansOfEveryGeneratedQuery() {
        List<String> refused = new ArrayList<>();
        for (int seed = 0; seed < Integer.getInteger("porthole.queries", 4000); seed++) {
            OfflineGuard guard = OfflineGuard.ALL.get(seed % OfflineGuard.ALL.size());
            Query query = guard.query(seed);
            try {
                guard.submit(query.tool(), Notation.tree(OfflineGuard.arguments(query)));
            } catch (GateRefusal refusal) {
                refused.add(refusal.getMessage());
            }
        }

        refused.sort(Comparator.comparingInt(String::length));
        assertThat(refused.size())
                .withFailMessage(() -> refused.size() + " refused:\n"
                        + String.join("\n", refused.subList(0, Math.min(12, refused.size()))))
                .isZero();
    }
}

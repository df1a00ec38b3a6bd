package dev.porthole.cli.authoring;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Reviews the reply of {@code connectionStatus}. */
final class Account {
    private static final Pattern WRITES = Pattern.compile("insert|update|remove|anyAction|collMod|applyOps|shutdown"
            + "|convertToCapped|changePassword|(create|drop|grant|revoke|rename).*");

    private Account() {}

    static void review(BsonDocument status, Findings findings) {
        BsonDocument login = status.getDocument("authInfo", new BsonDocument());
        if (login.getArray("authenticatedUsers", new BsonArray()).isEmpty()) {
            findings.warning(
                    "can-write",
                    null,
                    "The connection has no login, so whoever reaches MongoDB can write to it and read past the policy."
                            + " Turn on access control, and use an account that has only the \"read\" role.");
            return;
        }
        Set<String> writes = new TreeSet<>();
        for (BsonValue privilege : login.getArray("authenticatedUserPrivileges", new BsonArray())) {
            for (BsonValue action : privilege.asDocument().getArray("actions", new BsonArray())) {
                writes.add(action.asString().getValue());
            }
        }
        writes.removeIf(action -> !WRITES.matcher(action).matches());
        if (!writes.isEmpty()) {
            findings.warning(
                    "can-write",
                    null,
                    "The account can write (it has \""
                            + (writes.contains("insert")
                                    ? "insert"
                                    : writes.iterator().next())
                            + "\"). Porthole never does, but a leaked URI could. Use one that has only the \"read\" role.");
        }
    }
}

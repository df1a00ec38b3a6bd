package dev.porthole.proxy;

import dev.porthole.cluster.Complaints;
import dev.porthole.command.ServerError;
import dev.porthole.query.CheckedQuery;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator of the errors that end calls, unless the query is to blame. MongoDB's text is never logged. */
final class FailureLog {
    private static final Logger LOG = LoggerFactory.getLogger(FailureLog.class);

    private final Complaints complaints = new Complaints(LOG);

    void failed(CheckedQuery query, ServerError error) {
        String what = switch (error.blame()) {
            case KILLED -> "was killed in MongoDB, and is not sent again";
            case THROTTLED -> "was throttled by MongoDB";
            case FORBIDDEN -> "is not allowed to the account in MONGODB_URI";
            case SERVER, UNCLEAR -> "failed in MongoDB, whose own log may say why";
            case QUERY -> null;
        };
        if (what == null) {
            LOG.debug("A query on {} failed: {}", query.namespaces(), error.getMessage());
        } else {
            complaints.warn("A query on " + query.namespaces() + " " + what + ": " + error.getMessage());
        }
    }

    void undescribed(CheckedQuery query, ServerError error) {
        complaints.warn("MongoDB failed to describe " + query.namespaces()
                + ", without which a call cannot be answered: " + error.getMessage());
    }
}

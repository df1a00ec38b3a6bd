package dev.porthole.cluster;

import dev.porthole.command.CallFailure;
import dev.porthole.command.CallFailure.Kind;

/** What a model is told when a call gets no answer: whether to try again, and nothing of the topology. */
final class Failures {
    private Failures() {}

    static CallFailure timeout() {
        return new CallFailure(
                Kind.TIMEOUT,
                "The query timed out, and MongoDB was told to stop it. Narrow the filter or simplify the query; if it was already"
                        + " simple, MongoDB may be slow, so try again shortly.");
    }

    static CallFailure unreachable() {
        return unavailable("MongoDB is unavailable: Porthole cannot connect to a server that can answer. The query is"
                + " not at fault. Try again shortly; if this lasts, the operator will find the cause in the log.");
    }

    static CallFailure interrupted() {
        return unavailable(
                "MongoDB became unavailable while it was answering. The query is not at fault. Try again shortly.");
    }

    static CallFailure lostTwice() {
        return unavailable(
                "The connection to MongoDB broke twice while it ran this query. Try once more in a minute; if that fails too, do not repeat the query, and tell the operator.");
    }

    static CallFailure loginRefused() {
        return misconfigured("it refused Porthole's login");
    }

    static CallFailure misconfigured(String what) {
        return unavailable("MongoDB is unavailable: " + what + ". Trying again will not help until the operator has"
                + " fixed it; the cause is in the log.");
    }

    static CallFailure closed() {
        return unavailable("Porthole is shutting down. Try again shortly.");
    }

    static CallFailure busy() {
        return new CallFailure(Kind.BUSY, "Too many queries are waiting for MongoDB. Try again shortly.");
    }

    static CallFailure overloaded() {
        return new CallFailure(Kind.BUSY, "MongoDB is overloaded, and turned the query away. Try again shortly.");
    }

    static CallFailure gate() {
        return new CallFailure(
                Kind.GATE,
                "Porthole's last safety check stopped this query, which means a bug in Porthole. Nothing was sent."
                        + " Trying again will not help; write the query another way.");
    }

    static CallFailure internal() {
        return new CallFailure(
                Kind.INTERNAL,
                "Porthole could not read MongoDB's answer. The operator will find the cause in the log.");
    }

    private static CallFailure unavailable(String message) {
        return new CallFailure(Kind.UNAVAILABLE, message);
    }
}

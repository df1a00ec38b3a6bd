package dev.porthole.command;

import org.jspecify.annotations.Nullable;

public record Namespace(String database, String collection) {
    // Spelt out, since a record's own two take tens of milliseconds to link on the first call.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Namespace that && database.equals(that.database) && collection.equals(that.collection);
    }

    @Override
    public int hashCode() {
        return 31 * database.hashCode() + collection.hashCode();
    }

    @Override
    public String toString() {
        return database + "." + collection;
    }
}

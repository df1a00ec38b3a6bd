package dev.porthole.command;

public record Namespace(String database, String collection) {
    @Override
    public String toString() {
        return database + "." + collection;
    }
}

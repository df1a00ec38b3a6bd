package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A generated policy of three collections, for the caller who has {@link RowScope#CLAIMS}. */
record WholePolicy(List<CollectionPolicy> collections, boolean withRoles) {
    static WholePolicy generate(Dice dice, double serverVersion) {
        boolean withRoles = dice.percent(60);
        boolean collated = dice.percent(35);
        return new WholePolicy(
                Stream.of("orders", "customers", "products")
                        .map(name -> CollectionPolicy.generate(
                                dice,
                                name,
                                withRoles,
                                Storage.generate(dice, serverVersion),
                                collated != dice.percent(4)))
                        .toList(),
                withRoles);
    }

    List<View> views() {
        return collections.stream().map(CollectionPolicy::view).toList();
    }

    /** The file that exposes each of the databases alike. */
    String text(List<String> databases) {
        String roles =
                ", roles: [{name: 'admin', when: {groups: 'admins'}}, {name: 'analyst', when: {groups: 'analysts'},"
                        + " databases: " + section(databases, CollectionPolicy::narrowing) + "}]";
        return "{version: 1, databases: " + section(databases, CollectionPolicy::ceiling) + (withRoles ? roles : "")
                + "}";
    }

    private String section(List<String> databases, Function<CollectionPolicy, String> rules) {
        String body = collections.stream()
                .map(collection -> collection.view().name() + ": " + rules.apply(collection))
                .collect(joining(", ", ": {collections: {", "}}"));
        return databases.stream().map(database -> database + body).collect(joining(", ", "{", "}"));
    }
}

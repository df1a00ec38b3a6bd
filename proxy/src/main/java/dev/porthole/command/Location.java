package dev.porthole.command;

import org.jspecify.annotations.Nullable;

/** A place in a JSON document. It becomes text only when something there is refused. */
public final class Location {
    private final @Nullable Location parent;
    private final @Nullable String key;
    private final int index;

    private Location(@Nullable Location parent, @Nullable String key, int index) {
        this.parent = parent;
        this.key = key;
        this.index = index;
    }

    public static Location of(String root) {
        return new Location(null, root, 0);
    }

    public Location key(String name) {
        return new Location(this, name, 0);
    }

    public Location index(int position) {
        return new Location(this, null, position);
    }

    @Override
    public String toString() {
        if (key == null) {
            return parent + "[" + index + "]";
        }
        return parent == null ? Names.shorten(key) : parent + "." + Names.shorten(key);
    }
}

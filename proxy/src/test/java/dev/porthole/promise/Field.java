package dev.porthole.promise;

/**
 * A name that is there at some stage.
 *
 * @param stored whether it still holds the unmasked value of the collection being read
 * @param typed whether the policy's {@code fieldTypes} names it
 */
record Field(String path, Kind kind, boolean matchable, boolean sortable, boolean stored, boolean typed) {
    static Field computed(String path, Kind kind) {
        return new Field(path, kind, true, true, false, false);
    }

    static boolean covers(String parent, String path) {
        return path.equals(parent) || path.startsWith(parent + ".");
    }

    boolean isUnder(String parent) {
        return path.startsWith(parent + ".");
    }

    boolean overlaps(String other) {
        return covers(path, other) || covers(other, path);
    }

    boolean isTopLevel() {
        return !path.contains(".");
    }

    String name() {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    Field holding(Kind other) {
        return new Field(path, other, matchable, sortable, stored, typed);
    }

    String key() {
        return "'" + path + "'";
    }

    String reference() {
        return "'$" + path + "'";
    }
}

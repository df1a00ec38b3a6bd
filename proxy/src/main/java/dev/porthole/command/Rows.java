package dev.porthole.command;

/** Takes a command's documents in order, as raw BSON. A reply that has no cursor is one document. */
public interface Rows {
    /** The most BSON bytes, over all documents, that can be of use. The reader need not hold more. */
    long capacity();

    /**
     * Takes the document that starts at {@code offset}. The bytes are valid during the call only.
     *
     * @return false to stop reading, which kills the cursor
     */
    boolean accept(byte[] bson, int offset);

    /** There is a next document, but it lies past the capacity. Reading stops. */
    void overflow();
}

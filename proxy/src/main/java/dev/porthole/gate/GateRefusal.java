package dev.porthole.gate;

/** A frame outside its bounds, which means a bug in Porthole. The reason names the rule and no value. */
public final class GateRefusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public GateRefusal(String reason) {
        super(reason);
    }
}

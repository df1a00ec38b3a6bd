package dev.porthole.gateway;

import dev.porthole.caller.Caller;
import dev.porthole.policy.Role;
import org.jspecify.annotations.Nullable;

/**
 * What one request may see. The role is its snapshot of the policy: no reload changes it.
 *
 * @param traceparent the W3C header as it was sent, unchecked
 */
public record Access(
        Caller caller,
        Role role,
        String policyHash,
        @Nullable String traceparent) implements Admission {
    public Access traced(String traceparent) {
        return new Access(caller, role, policyHash, traceparent);
    }
}

/** The audit trail: one line for each call and each failed login. */
@NullMarked
package dev.porthole.audit;

import org.jspecify.annotations.NullMarked;

/** The one way from a request to the proxy, past identity, limits and the audit trail. */
@NullMarked
package dev.porthole.gateway;

import org.jspecify.annotations.NullMarked;

/** Carries MCP messages over stdio and stateless Streamable HTTP. */
@NullMarked
package dev.porthole.transport;

import org.jspecify.annotations.NullMarked;

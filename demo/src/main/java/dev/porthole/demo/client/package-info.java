/** The packaged Porthole as a process, and a real MCP client for it. */
@NullMarked
package dev.porthole.demo.client;

import org.jspecify.annotations.NullMarked;

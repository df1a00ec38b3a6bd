/** The MCP server: five tools and two resources, as each role sees them. */
@NullMarked
package dev.porthole.mcp;

import org.jspecify.annotations.NullMarked;

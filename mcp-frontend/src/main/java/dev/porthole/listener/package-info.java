/** Opens the ports that Porthole listens on. */
@NullMarked
package dev.porthole.listener;

import org.jspecify.annotations.NullMarked;

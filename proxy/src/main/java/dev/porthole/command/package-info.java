/** The values that pass between the layers: what was asked, its bounds, and how it can fail. */
@NullMarked
package dev.porthole.command;

import org.jspecify.annotations.NullMarked;

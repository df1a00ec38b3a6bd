/** The admin port: probes and metrics. */
@NullMarked
package dev.porthole.admin;

import org.jspecify.annotations.NullMarked;

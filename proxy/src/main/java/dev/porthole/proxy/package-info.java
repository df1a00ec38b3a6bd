/** The facade through which a frontend reaches MongoDB. */
@NullMarked
package dev.porthole.proxy;

import org.jspecify.annotations.NullMarked;

/** Trusted. A caller's view of a collection: its scope, projection and masks, and which error texts are clean. */
@NullMarked
package dev.porthole.view;

import org.jspecify.annotations.NullMarked;

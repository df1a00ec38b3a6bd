/** The grammars, and the shape of rows from stage to stage. */
@NullMarked
package dev.porthole.query.check;

import org.jspecify.annotations.NullMarked;

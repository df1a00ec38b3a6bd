/** What a model may mean by its arguments and literals, and its common mistakes. */
@NullMarked
package dev.porthole.query.lenient;

import org.jspecify.annotations.NullMarked;

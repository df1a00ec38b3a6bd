/** The reference plan of a query, and a pure rule for each optimisation. The gate judges the result. */
@NullMarked
package dev.porthole.plan;

import org.jspecify.annotations.NullMarked;

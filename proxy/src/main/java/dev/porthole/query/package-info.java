/** A checked query: its reads and their stages. Filters and expressions stay BSON. */
@NullMarked
package dev.porthole.query;

import org.jspecify.annotations.NullMarked;

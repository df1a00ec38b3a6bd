/** Finds servers, pools connections and runs guarded commands within their deadline. */
@NullMarked
package dev.porthole.cluster;

import org.jspecify.annotations.NullMarked;

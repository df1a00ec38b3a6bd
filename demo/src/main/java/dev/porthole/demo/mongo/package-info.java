/** Real MongoDB servers on loopback, for the demo and the tests. */
@NullMarked
package dev.porthole.demo.mongo;

import org.jspecify.annotations.NullMarked;

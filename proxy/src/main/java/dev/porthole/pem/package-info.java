/** Certificates and private keys in PEM text, for both ends of TLS. */
@NullMarked
package dev.porthole.pem;

import org.jspecify.annotations.NullMarked;

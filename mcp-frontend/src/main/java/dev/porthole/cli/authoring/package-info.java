/** Drafts a policy from the data, and reviews one against it. Only the operator's commands use this. */
@NullMarked
package dev.porthole.cli.authoring;

import org.jspecify.annotations.NullMarked;

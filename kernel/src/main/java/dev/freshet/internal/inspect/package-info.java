/** Reads tables and progress for people: query, changes and status. Writes to no table. */
@NullMarked
package dev.freshet.internal.inspect;

import org.jspecify.annotations.NullMarked;

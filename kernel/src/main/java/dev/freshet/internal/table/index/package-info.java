/**
 * Keeps the key index: for some columns of a data file, the row numbers by the fingerprints of
 * their values. It is a cache, so whatever goes wrong here costs time and never fails a run.
 */
@NullMarked
package dev.freshet.internal.table.index;

import org.jspecify.annotations.NullMarked;

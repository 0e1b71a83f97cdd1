/** Files, wherever they lie: the one seam to local disks and object stores. */
@NullMarked
package dev.freshet.internal.storage;

import org.jspecify.annotations.NullMarked;

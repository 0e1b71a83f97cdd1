/** Other engines, each in a process of its own. */
@NullMarked
package dev.freshet.bench.peers;

import org.jspecify.annotations.NullMarked;

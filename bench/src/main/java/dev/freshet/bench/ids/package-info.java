/** What a few new rows cost a view whose tables are joined on random ids. */
@NullMarked
package dev.freshet.bench.ids;

import org.jspecify.annotations.NullMarked;

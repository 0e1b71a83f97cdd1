/** A whole dbt project, beside dbt itself. */
@NullMarked
package dev.freshet.bench.dbt;

import org.jspecify.annotations.NullMarked;

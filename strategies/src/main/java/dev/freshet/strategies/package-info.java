/** The built-in strategies. They use nothing but the SPI, as any plugin can. */
@NullMarked
package dev.freshet.strategies;

import org.jspecify.annotations.NullMarked;

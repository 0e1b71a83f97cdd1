package dev.freshet.strategies;

import dev.freshet.spi.Option;

/** What happens to the target when the source loses a row. */
enum OnSourceDelete {
  APPLY,
  IGNORE,
  FAIL;

  static Option<OnSourceDelete> option(String description) {
    return Option.choice("on_source_delete", description, OnSourceDelete.class);
  }
}

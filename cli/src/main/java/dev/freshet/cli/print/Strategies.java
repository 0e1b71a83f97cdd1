package dev.freshet.cli.print;

import dev.freshet.spi.Option;
import dev.freshet.spi.Strategy;

/** A strategy and its options. */
public final class Strategies {
  private Strategies() {}

  public static JsonLine json(Strategy strategy) {
    return new JsonLine()
        .with("name", strategy.name())
        .with("description", strategy.description())
        .with(
            "options",
            strategy.options().stream()
                .map(
                    option ->
                        new JsonLine()
                            .with("name", option.name())
                            .with("type", option.type())
                            .with("default", option.defaultValue())
                            .with("description", option.description()))
                .toList());
  }

  public static String text(Strategy strategy) {
    StringBuilder text =
        new StringBuilder(strategy.name() + "\n  " + strategy.description() + "\n");
    for (Option<?> option : strategy.options()) {
      String fallback =
          option
              .defaultValue()
              .map(
                  value ->
                      " (default: "
                          + (value instanceof Enum<?> choice ? Words.name(choice) : value)
                          + ")")
              .orElse("");
      text.append(
          "  - %s: %s%s\n      %s\n"
              .formatted(option.name(), option.type(), fallback, option.description()));
    }
    return text.toString();
  }
}

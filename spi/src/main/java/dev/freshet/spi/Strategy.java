package dev.freshet.spi;

import java.util.List;

/**
 * Decides what a run writes. Found by {@link java.util.ServiceLoader}.
 *
 * <p>A strategy never sees a file, a Delta action or a retry. It must be stateless and thread-safe:
 * the engine may bind and plan any number of times, in any process, for one commit.
 */
public interface Strategy {
  /** The name that pipelines use. Two strategies with one name are an error. */
  String name();

  /** One sentence for listings. */
  String description();

  /** The options that a pipeline may set. The engine refuses any other. */
  default List<Option<?>> options() {
    return List.of();
  }

  /**
   * Fits the strategy to one pipeline.
   *
   * @throws FreshetException if the pipeline does not suit the strategy
   */
  Binding bind(Request request);
}

package dev.freshet.spi;

/** A strategy fitted to one pipeline. */
public interface Binding {
  /** What the strategy needs and what it stores. */
  Contract contract();

  /** Says what one load changes. Must depend on nothing but the load. */
  Plan plan(Load load);

  /**
   * Says what {@code verify} compares, given a whole load. By default the target must hold exactly
   * the load's rows.
   */
  default Audit audit(Load whole) {
    return Audit.comparing(
        "select * from " + whole.rows(), "select * from " + whole.target().all());
  }
}

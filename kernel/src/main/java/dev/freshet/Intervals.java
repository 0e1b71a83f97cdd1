package dev.freshet;

import java.io.Serializable;

/** How a source is cut into chunks of time. Immutable. */
public final class Intervals implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String column;

  private Intervals(String column) {
    this.column = column;
  }

  /** The date or timestamp column, in the source and unchanged in the output. */
  public String column() {
    return column;
  }
}

package dev.freshet;

import java.io.Serializable;

/** Rows from anything but a Delta table. Immutable. */
public final class Extract implements Serializable {
  private static final long serialVersionUID = 1L;

  private Extract() {}

  /** The Parquet, CSV or JSON Lines files that match a glob. */
  public static Extract files(String glob) {
    return new Extract();
  }
}

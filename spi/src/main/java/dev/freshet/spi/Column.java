package dev.freshet.spi;

import java.io.Serializable;

/**
 * A named, typed column or struct field.
 *
 * @param name the name as stored; names match without regard to case
 * @param type its Delta type
 */
public record Column(String name, ColumnType type) implements Serializable {
  /** The name as a SQL identifier. */
  public String quoted() {
    return Sql.name(name);
  }
}

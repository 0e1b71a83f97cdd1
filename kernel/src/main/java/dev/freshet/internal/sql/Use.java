package dev.freshet.internal.sql;

/**
 * One place where the SQL reads an input. A CTE that is read twice has two uses of each of its
 * inputs.
 */
public record Use(int id, String input) {
  public boolean isSource() {
    return input.equals(Query.SOURCE);
  }
}

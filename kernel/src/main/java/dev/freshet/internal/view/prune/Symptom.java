package dev.freshet.internal.view.prune;

import java.util.List;

/**
 * What the inputs must show for a query to give any row at all. {@link Symptoms} finds it for the
 * three forms that most checks have.
 */
public sealed interface Symptom {
  /**
   * Some rows of an input.
   *
   * @param conditions what they meet
   * @param keys the values by which they are grouped or joined
   */
  record Rows(String input, List<Operand> conditions, List<Operand> keys) {}

  /** The rows of which a new one can bring the symptom about. */
  Rows rows();

  /** There is such a row. */
  record Present(Rows rows) implements Symptom {}

  /** Two such rows agree in their keys, which are columns. */
  record Repeated(Rows rows) implements Symptom {}

  /** Such a row has keys that no parent row has. The parent's are columns of the same types. */
  record Unmatched(Rows rows, Rows parent) implements Symptom {}
}

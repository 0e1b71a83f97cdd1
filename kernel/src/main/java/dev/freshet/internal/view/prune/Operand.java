package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.DuckType;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.sql.Truncation;
import dev.freshet.internal.sql.Use;
import java.util.List;
import java.util.Optional;

/**
 * An expression over one row of one relation, or a constant.
 *
 * @param bare its SQL, in which the row is {@link #ROW}
 */
public record Operand(Term term, String bare, String type) {
  public static final String ROW = "_fr_r";

  public static Operand column(Field field) {
    return new Operand(
        new Term.Leaf(new Use(0, ""), field), ROW + "." + field.quoted(), field.type());
  }

  /**
   * Whether the types are compared in an order that is the order of each, as text and numbers are
   * not.
   */
  public static boolean areComparable(String first, String second) {
    return family(first).equals(family(second));
  }

  /** It gives null where it would fail, since it also meets rows that the SQL filters out first. */
  public String sql() {
    return term instanceof Term.Leaf ? bare : "try(" + bare + ")";
  }

  /** The name of the relation. Empty for a constant. */
  public Optional<String> relation() {
    return Terms.uses(List.of(term)).stream().findFirst().map(Use::input);
  }

  /** The column that it rises with, by which files can be skipped. */
  public Optional<String> orderedBy() {
    return Preimage.of(term, true).map(preimage -> preimage.leaf().field().name());
  }

  /** The columns that it is computed from. */
  public List<Field> reads() {
    return Terms.columns(term);
  }

  private static String family(String type) {
    if (Truncation.isTimeType(type)) {
      return "time";
    }
    return new DuckType(type).isExactNumber() ? "exact" : type;
  }
}

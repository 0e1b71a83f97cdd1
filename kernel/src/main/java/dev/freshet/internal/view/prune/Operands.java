package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Printer;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.sql.Truncation;
import dev.freshet.internal.sql.Use;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Terms as {@link Operand}s. It lacks those that cannot be written, or that read two relations. */
public final class Operands {
  private static final String ZONED = "TIMESTAMP WITH TIME ZONE";

  private final Map<Term, Operand> known;

  private Operands(Map<Term, Operand> known) {
    this.known = known;
  }

  /**
   * Runs two statements, or none if all terms are columns.
   *
   * @param columns for each relation, those that an operand may read
   */
  public static Operands of(
      Session session,
      Collection<Term> terms,
      Map<String, List<Field>> columns,
      Placeholders placeholders) {
    List<Term> plain = terms.stream().filter(term -> canWrite(term, columns)).distinct().toList();
    Map<Term, Operand> known = new HashMap<>();
    for (Term term : plain) {
      if (term instanceof Term.Leaf leaf) {
        known.put(
            leaf, new Operand(leaf, Operand.column(leaf.field()).bare(), leaf.field().type()));
      }
    }
    List<Term> calls = plain.stream().filter(term -> !known.containsKey(term)).toList();
    if (calls.isEmpty()) {
      return new Operands(known);
    }
    try {
      Map<Term, String> sql = Printer.print(session, calls, use -> Operand.ROW);
      String probes =
          Sql.each(calls, call -> "(select try(" + sql.get(call) + ")" + from(call) + ")");
      List<Field> types = session.describe(placeholders.forBinding("(select " + probes + ")"));
      for (int i = 0; i < calls.size(); i++) {
        Term call = calls.get(i);
        String bare = withoutCalendar(call, types.get(i)).orElse(String.valueOf(sql.get(call)));
        known.put(call, new Operand(call, bare, types.get(i).type()));
      }
    } catch (FreshetException e) {
      // Some expressions depend on the names of their arguments. Plain columns still count.
      if (!e.code().equals(ErrorCode.SQL_FAILED)) {
        throw e;
      }
    }
    return new Operands(known);
  }

  public Optional<Operand> find(Term term) {
    return Optional.ofNullable(known.get(term));
  }

  private static Optional<String> withoutCalendar(Term call, Field result) {
    Truncation cut = Truncation.of(call).orElse(null);
    if (cut == null
        || !(cut.time() instanceof Term.Leaf time)
        || !result.type().equals(ZONED)
        || !time.field().duckType().is(ZONED, "TIMESTAMPTZ")) {
      return Optional.empty();
    }
    return Optional.of(
        Truncation.inUtc(Sql.text(cut.unit().name()), Operand.column(time.field()).bare()));
  }

  private static boolean canWrite(Term term, Map<String, List<Field>> columns) {
    if (!Printer.canPrint(term)) {
      return false;
    }
    Set<Use> uses = Terms.uses(List.of(term));
    return uses.size() <= 1
        && uses.stream()
            .allMatch(
                use ->
                    columns.getOrDefault(use.input(), List.of()).containsAll(Terms.columns(term)));
  }

  private static String from(Term term) {
    List<Field> read = Terms.columns(term);
    return read.isEmpty() ? "" : " from " + Field.noRows(read) + " " + Operand.ROW;
  }
}

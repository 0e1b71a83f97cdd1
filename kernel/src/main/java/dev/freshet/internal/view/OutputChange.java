package dev.freshet.internal.view;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Stamp;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.spi.Load;
import java.util.OptionalLong;

/**
 * Output rows on their way to a strategy.
 *
 * @param relation as {@link Load#rows()} describes it
 * @param unstamped the same rows, perhaps without the load's id, time and version
 * @param scope the stored rows that they are about
 * @param count how many there are, if that is known without computing them
 * @param rowsRead the changed input rows that they come from, and those read beside them
 */
public record OutputChange(
    Load.Kind kind,
    String relation,
    String unstamped,
    Stamp newest,
    Scope scope,
    OptionalLong count,
    long rowsRead) {
  public OutputChange(
      Load.Kind kind,
      String relation,
      Stamp newest,
      Scope scope,
      OptionalLong count,
      long rowsRead) {
    this(kind, relation, relation, newest, scope, count, rowsRead);
  }

  /** Some of the rows, which are about only some of the stored ones. */
  public OutputChange filtered(Scope part) {
    return new OutputChange(
        kind, part.filter(relation), newest, scope.and(part), OptionalLong.empty(), rowsRead);
  }

  /** The same rows, which are known to be about only some of the stored ones. */
  public OutputChange about(Scope part) {
    return new OutputChange(kind, relation, unstamped, newest, scope.and(part), count, rowsRead);
  }

  /** How many rows it removes. */
  public long retracted(Session session) {
    return count.orElse(1) == 0
        ? 0
        : session.number(
            "select coalesce(sum(-_fr_count), 0)::bigint from "
                + unstamped
                + " where _fr_count < 0");
  }
}

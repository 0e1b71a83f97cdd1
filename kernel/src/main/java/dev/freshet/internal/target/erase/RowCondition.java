package dev.freshet.internal.target.erase;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Query;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.List;
import java.util.Optional;

/** A user's condition, which may or may not fit a table's columns. It is never null. */
public record RowCondition(String sql) {
  public static final RowCondition NEVER = new RowCondition("false");

  public static RowCondition parse(Session session, String where) {
    return new RowCondition(
        "coalesce(" + Query.requireExpression(session, where, "--where") + "::boolean, false)");
  }

  /** Why it cannot be put to rows of these columns, if it cannot. */
  public Optional<String> misfit(Session session, List<Column> columns) {
    try {
      session.describe("(select 1 from " + Field.noRows(Field.of(columns)) + " where " + sql + ")");
      return Optional.empty();
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.SQL_FAILED)) {
        throw e;
      }
      return Optional.of(Failures.reason(e));
    }
  }

  /** Itself where it fits, and else one that no row meets. */
  RowCondition over(Session session, List<Column> columns) {
    return fitting(session, columns).orElse(NEVER);
  }

  public Optional<RowCondition> fitting(Session session, List<Column> columns) {
    return misfit(session, columns).isEmpty() ? Optional.of(this) : Optional.empty();
  }
}

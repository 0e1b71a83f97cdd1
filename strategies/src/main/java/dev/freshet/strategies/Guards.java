package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Guard;
import dev.freshet.spi.Sql;
import java.util.List;

/** The rules that several strategies share, so that each is worded once. */
final class Guards {
  private Guards() {}

  /** No key may occur twice among the distinct rows. */
  static Guard oneRowPerKey(String distinctRows, List<Column> key) {
    return new Guard(
        ErrorCode.DUPLICATE_KEY,
        Sql.of("select {key}, count(*) as \"rows\" from {rows} group by {key} having count(*) > 1")
            .with("key", Sql.names(key))
            .with("rows", distinctRows)
            .build(),
        "keys with more than one row",
        "Remove the wrong row from the source, add a column to 'key', or set options.sequence_by to the column that says which row is the newest. For scd2, a sequence needs a new target.");
  }

  static Guard nothingRemoved(String removed, List<Column> shown) {
    return new Guard(
        ErrorCode.SOURCE_ROWS_REMOVED,
        "select " + Sql.names(shown) + " from " + removed,
        "rows that the source no longer gives",
        "Set options.on_source_delete to apply, to remove them from the target, or to ignore, to keep them."
            + " If a revised lookup beside a source changed them, 'restate: false' leaves them as they are.");
  }

  static Guard nothingErased(String erased, List<Column> shown) {
    return new Guard(
        ErrorCode.REBUILD_REFUSED,
        "select " + Sql.names(shown) + " from " + erased,
        "rows of history that the source no longer has, which a rebuild would erase",
        "Run 'rebuild --accept-change' to keep them and add what the source has now, or load into a new target.");
  }

  /** A rule that {@code verify} checks on stored history. */
  static Guard history(String offenders, String problem) {
    return new Guard(
        ErrorCode.TARGET_CHANGED,
        offenders,
        problem,
        "Restore the target to a version from before it was edited.");
  }
}

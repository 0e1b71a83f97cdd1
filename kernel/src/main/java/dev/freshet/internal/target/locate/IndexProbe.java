package dev.freshet.internal.target.locate;

import dev.freshet.internal.table.scan.IndexSearch;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.Optional;
import java.util.StringJoiner;

/** Hands what the key index finds back to SQL. */
final class IndexProbe {
  private IndexProbe() {}

  /**
   * A query of the units that the taken files hold, with {@link Stored#ROW}. Empty if there are
   * none.
   */
  static Optional<String> matches(IndexSearch search, String units) {
    StringJoiner found = new StringJoiner(",");
    search.find(
        units,
        "0",
        (print, file, row) ->
            found.add(
                print.high()
                    + " "
                    + Integer.toUnsignedLong(print.low())
                    + " "
                    + StoredRows.position(file, row)));
    // One text is far cheaper to parse than thousands of constants.
    return found.length() == 0
        ? Optional.empty()
        : Optional.of(
            Sql.of(
                    """
        select _fr_sought.*, _fr_hit[3] as _fr_row
        from {units} _fr_sought
        join (select string_split(unnest(string_split({found}, ',')), ' ')::bigint[] as _fr_hit)
          on _fr_hit[1] = {high} and _fr_hit[2] = {low}""")
                .with("units", units)
                .with("found", Sql.text(found.toString()))
                .with("high", search.high())
                .with("low", search.low())
                .build());
  }
}

package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;

/**
 * Gives events the values that their source has since dropped. Without them an event that is read
 * again would look corrected, and versions that differ in nothing else would become one.
 */
record DroppedValues(Keyed keyed) {
  /** The columns whose values make an event, now or before they were dropped. */
  List<Column> telling() {
    return Relations.concat(keyed.compared(), keyed.request().dropped());
  }

  /**
   * An event gets the values of the version that it falls in, if it began that version, or if
   * neither it nor one before it has changed anything.
   */
  String fromVersions(Load load, String rows, Column date) {
    if (keyed.request().dropped().isEmpty()) {
      return rows;
    }
    List<Column> values =
        keyed.compared().stream()
            .filter(column -> !column.equals(date) && !keyed.sequence().contains(column))
            .toList();
    return Sql.of(
            """
            (select _fr_l.* replace ({filled})
             from {rows} _fr_l left join {versions} _fr_r on {same_key} and _fr_r._valid_from <= _fr_l.{date}
               and (_fr_r._valid_to is null or _fr_l.{date} < _fr_r._valid_to)
             window _fr_earlier as (partition by {key}, _fr_r._valid_from order by _fr_l.{date}
               range between unbounded preceding and current row exclude group))""")
        .with(
            "filled",
            filled(
                "_fr_r._valid_from = _fr_l.%1$s or (%2$s and bool_and(_fr_r._valid_from = _fr_l.%1$s or %2$s) over _fr_earlier is not false)"
                    .formatted(date.quoted(), Sql.same("_fr_l", "_fr_r", values))))
        .with("rows", rows)
        .with("versions", ofKeys(load.target(), rows))
        .with("same_key", Sql.same("_fr_l", "_fr_r", keyed.key()))
        .with("key", Sql.names("_fr_l", keyed.key()))
        .with("date", date.quoted())
        .build();
  }

  /** An event gets the values of the whole event that a state has in its place. */
  String fromEvents(Stored events, String rows) {
    if (keyed.request().dropped().isEmpty()) {
      return rows;
    }
    return Sql.of(
            "(select _fr_l.* replace ({filled}) from {rows} _fr_l left join {events} _fr_r on {same})")
        .with("filled", filled("_fr_r._fr_hash is not null"))
        .with("rows", rows)
        .with("events", ofKeys(events, rows))
        .with("same", Sql.same("_fr_l", "_fr_r", Relations.concat(keyed.key(), keyed.sequence())))
        .build();
  }

  private String ofKeys(Stored stored, String rows) {
    return Relations.fetch(stored, Relations.distinct(rows, keyed.key()));
  }

  private String filled(String condition) {
    return Sql.each(
        keyed.request().dropped(),
        column -> "if(%1$s, _fr_r.%2$s, _fr_l.%2$s) as %2$s".formatted(condition, column.quoted()));
  }
}

package dev.freshet.internal.input.changes;

import dev.freshet.internal.duck.Repeats;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.TappedRows;
import dev.freshet.internal.duck.TappedRows.Tapped;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Values;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sums up what change files list, by version and change type, for {@link ChangeAudit}.
 *
 * @param columns those in which rows must agree to repeat
 * @param bounded a text or whole-number column among them
 */
record ChangeListing(Session session, List<Column> columns, Optional<SchemaField> bounded) {
  /**
   * The rows of one change type in one commit.
   *
   * @param extremes the least and the greatest value of the bounded column, if it has any
   */
  record Listed(String type, long rows, boolean repeats, Map<SchemaField, List<Object>> extremes) {}

  /** Reads a relation of the rows. */
  Map<Long, List<Listed>> of(String rows) {
    Repeats repeats = session.tapping().newRepeats();
    Map<Long, List<Listed>> hoped =
        measure(rows, "count(*) + max(" + repeats.noting(hash(), "0") + ")");
    long count = hoped.values().stream().flatMap(List::stream).mapToLong(Listed::rows).sum();
    return repeats.among(count).filter(again -> again.length == 0).isPresent()
        ? hoped
        : measure(rows, "count(distinct " + hash() + ")");
  }

  /**
   * Takes few rows from the statement that reads them into a table.
   *
   * @param read is given a way to put the noting around a BIGINT of each row, and gives that table
   */
  Map<Long, List<Listed>> onTheWay(Function<UnaryOperator<String>, String> read) {
    TappedRows tap = session.tapping().newRows();
    String value = bounded.map(field -> field.column().quoted() + "::text").orElse("''");
    String table =
        read.apply(result -> tap.noting("_fr_version", hash(), "_change_type", value, result));
    return tap.all(session.count(table)).map(this::sum).orElseGet(() -> of(table));
  }

  private Map<Long, List<Listed>> sum(List<Tapped> rows) {
    Map<Long, Map<String, List<Tapped>>> groups = new HashMap<>();
    for (Tapped row : rows) {
      groups
          .computeIfAbsent(row.number(), version -> new HashMap<>())
          .computeIfAbsent(String.valueOf(row.label()), type -> new ArrayList<>())
          .add(row);
    }
    Map<Long, List<Listed>> listed = new HashMap<>();
    groups.forEach(
        (version, byType) ->
            byType.forEach(
                (type, alike) ->
                    listed
                        .computeIfAbsent(version, any -> new ArrayList<>())
                        .add(sum(type, alike))));
    return listed;
  }

  private Listed sum(String type, List<Tapped> rows) {
    Set<Long> hashes = new HashSet<>(2 * rows.size());
    List<@Nullable Object> values = new ArrayList<>(rows.size());
    for (Tapped row : rows) {
      hashes.add(row.hash());
      values.add(row.text());
    }
    return new Listed(type, rows.size(), hashes.size() < rows.size(), extremesOf(values));
  }

  /**
   * @param distinct SQL for the number of different rows
   */
  private Map<Long, List<Listed>> measure(String rows, String distinct) {
    String ends =
        bounded
            .map(field -> ", min(%1$s), max(%1$s)".formatted(field.column().quoted()))
            .orElse("");
    Map<Long, List<Listed>> listed = new HashMap<>();
    for (Row row :
        session.rows(
            "select _fr_version, _change_type, count(*), %s%s from %s group by 1, 2"
                .formatted(distinct, ends, rows))) {
      listed
          .computeIfAbsent(row.number(0), version -> new ArrayList<>())
          .add(
              new Listed(
                  String.valueOf(row.get(1)),
                  row.number(2),
                  row.number(3) < row.number(2),
                  extremesOf(row.values().subList(4, row.values().size()))));
    }
    return listed;
  }

  private Map<SchemaField, List<Object>> extremesOf(List<@Nullable Object> given) {
    if (bounded.isEmpty()) {
      return Map.of();
    }
    List<Object> values = new ArrayList<>(given.size());
    for (Object text : given) {
      Object value = text == null ? null : Values.parse(bounded.get().type(), text.toString());
      if (value != null) {
        values.add(value);
      }
    }
    return values.isEmpty()
        ? Map.of()
        : Map.of(
            bounded.get(),
            List.of(
                Collections.min(values, Values::compare),
                Collections.max(values, Values::compare)));
  }

  private String hash() {
    return "hash(_fr_version, _change_type"
        + (columns.isEmpty() ? "" : ", " + Sql.names(columns))
        + ")";
  }
}

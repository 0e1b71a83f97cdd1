package dev.freshet.internal.strategy.check;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.target.locate.Hints;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.progress.CheckMarks.Mark;
import dev.freshet.internal.view.node.RowChange;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;

/**
 * Follows a {@code unique} check. As a view it would store a count for every value. The target has
 * them all already, so the values whose count changes are looked up there, as a merge's keys are.
 */
record Duplicates(Evidence evidence, List<Field> fields) {
  private static final String CHANGED =
      """
      select {columns}, sum(_fr_own)::bigint as _fr_by_run, sum(_fr_count)::bigint as _fr_by_all
      from (select *, _fr_count as _fr_own from {own} union all select *, 0 from {others})
      where {known} group by all having _fr_by_run <> 0 or _fr_by_all <> 0""";

  private static final String COUNTS =
      """
      (select {columns}, sum(_fr_rows)::bigint as _fr_now, _fr_now - _fr_by_all as _fr_before
       from (select {columns}, _fr_by_all, _fr_by_run as _fr_rows from {changed}
         union all select {columns}, _fr_by_all, 1 from {found})
       group by {columns}, _fr_by_all)""";

  static String withoutNull(List<Field> fields) {
    return fields.stream().map(field -> field.quoted() + " is not null").collect(joining(" and "));
  }

  Finding after(Mark mark) {
    Optional<RowChange> own = evidence.edit().change(fields);
    Optional<RowChange> others = evidence.othersChange(fields);
    if (own.isEmpty() && others.isEmpty()) {
      return Finding.quiet(mark);
    }
    Session session = evidence.scans().session();
    String changed =
        session.materialize(
            sql(CHANGED)
                .with("own", own.orElse(RowChange.none(fields)).rows())
                .with("others", others.orElse(RowChange.none(fields)).rows())
                .with("known", withoutNull(fields))
                .build());
    if (session.count(changed) == 0) {
      return Finding.quiet(mark);
    }
    String counts =
        sql(COUNTS).with("changed", changed).with("found", stored().find(changed)).build();
    long more =
        session.number(
            "select (count_if(_fr_now > 1) - count_if(_fr_before > 1))::bigint from " + counts);
    String fresh =
        sql("(select {columns}, _fr_now as \"rows\" from {counts} where _fr_now > greatest(_fr_before, 1))")
            .with("counts", counts)
            .build();
    return new Finding(Mark.of(mark.failures() + more), Optional.of(() -> fresh), Optional.empty());
  }

  private StoredRows stored() {
    Scans scans = evidence.scans();
    Destination destination = evidence.destination().get();
    List<Column> columns = Scans.columns(destination.target().schema(), fields);
    return new StoredRows(
        scans,
        new FileLocator(scans, Hints.NONE),
        destination.target(),
        columns,
        columns,
        destination.owned(),
        Scope.ALL);
  }

  private Sql sql(String template) {
    return Sql.of(template).with("columns", Sql.each(fields, Field::quoted));
  }
}

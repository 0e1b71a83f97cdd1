package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Truncation;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;

/** The spans of a relation's times. Each takes a pass over one column, when it is first wanted. */
final class MeasuredSpans {
  private final Session session;
  private final String relation;
  private final Map<Field, Optional<LongSummaryStatistics>> known = new HashMap<>();
  private long rows;

  MeasuredSpans(Session session, String relation) {
    this.session = session;
    this.relation = relation;
  }

  /** In microseconds. Empty for a column of another type, or with a null or an infinity. */
  Optional<LongSummaryStatistics> of(Field column) {
    return Truncation.isTimeType(column.type())
        ? known.computeIfAbsent(column, this::measure)
        : Optional.empty();
  }

  /** How many rows the relation has, or zero if no span was measured. */
  long rows() {
    return rows;
  }

  private Optional<LongSummaryStatistics> measure(Field column) {
    Row span =
        session
            .rows(
                "select count(*), count(t), min(t), max(t) from (select try(epoch_us(%s)) as t from %s)"
                    .formatted(column.quoted(), relation))
            .get(0);
    rows = span.number(0);
    return rows == 0 || span.number(1) < rows
        ? Optional.empty()
        : Optional.of(new LongSummaryStatistics(rows, span.number(2), span.number(3), 0));
  }
}

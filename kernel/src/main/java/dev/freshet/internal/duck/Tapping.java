package dev.freshet.internal.duck;

import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.duckdb.DuckDBDataChunkReader;

/** One session's listeners to {@link Taps}. Each serves one statement. */
public final class Tapping {
  private final Session session;
  private final Taps taps;
  private final Map<List<String>, TappedSpan> spans = new HashMap<>();

  Tapping(Session session, Taps taps) {
    this.session = session;
    this.taps = taps;
  }

  public Repeats newRepeats() {
    return listen(Repeats::new, (repeats, chunk) -> repeats.add(chunk.vector(1), chunk.rowCount()));
  }

  public TappedRows newRows() {
    return listen(TappedRows::new, TappedRows::add);
  }

  public TappedSpan newSpan() {
    return listen(TappedSpan::new, TappedSpan::add);
  }

  public DistinctLimit newLimit(int most) {
    return listen(id -> new DistinctLimit(id, most), DistinctLimit::add);
  }

  /** Keeps the span that the making of a table took of a time column, in microseconds. */
  public void keepSpan(String table, String column, TappedSpan span) {
    if (span.hasSeen(session.count(table))) {
      spans.put(List.of(table, column), span);
    }
  }

  /** Known only if the column has no null and no infinity. */
  public Optional<LongSummaryStatistics> spanOf(String table, String column) {
    return Optional.ofNullable(spans.get(List.of(table, column))).map(TappedSpan::ends);
  }

  /** Whether the span is known, and the times leave no wide gap in it. */
  public boolean fillsItsSpan(String table, String column) {
    TappedSpan span = spans.get(List.of(table, column));
    return span != null && span.isFilled();
  }

  private <T> T listen(LongFunction<T> make, BiConsumer<T, DuckDBDataChunkReader> hear) {
    long id = taps.newId();
    T listener = make.apply(id);
    session.onClose(taps.listen(id, chunk -> hear.accept(listener, chunk)));
    return listener;
  }
}

package dev.freshet.internal.input.changes;

import static java.util.stream.Collectors.toMap;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.TappedSpan;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Load;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Reads commits' changes as signed rows, by the table's newest schema. */
public final class ChangeRows {
  public static final Column CHANGE_TYPE = new Column("_change_type", Primitive.STRING);

  private static final Set<ColumnType> TIMES = Set.of(Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);
  private static final int MOST_SPANS = 2;
  private static final String SIGN =
      "case when _change_type in ('insert', 'update_postimage') then 1::bigint else -1 end";

  /**
   * Names the table into which some commits' change files were read for a reader of some columns.
   */
  private record Reading(
      String table, Schema schema, Map<Long, List<DataFile>> files, List<Column> columns) {}

  private final Scans scans;
  private final FileSet table;

  public ChangeRows(Scans scans, FileSet table) {
    this.scans = scans;
    this.table = table;
  }

  /** A relation of the columns, {@link Load#COUNT} (1 or -1) and {@link Load#VERSION}. */
  public String signed(List<CommitChange> changes, List<Column> columns) {
    List<Piece> pieces = changes.stream().flatMap(change -> change.pieces().stream()).toList();
    boolean hasChangeFiles = changes.stream().anyMatch(change -> !change.changeFiles().isEmpty());
    List<String> parts = new ArrayList<>();
    if (hasChangeFiles) {
      parts.add(
          "select * exclude (_change_type, _fr_version), "
              + SIGN
              + " as _fr_count, _fr_version from "
              + stated(changes, columns));
    }
    if (!hasChangeFiles || !pieces.isEmpty()) {
      parts.add(
          "from " + scans.unnumbered(table, pieces, columns, List.of(Load.COUNT, Load.VERSION)));
    }
    return "(" + String.join(" union all ", parts) + ")";
  }

  /**
   * Reads change files into a table, which {@link #take} then gives to the reader of the columns.
   * It has all that {@link #stated} and {@link #signed} have.
   *
   * @param others more columns to read
   * @param noting gives SQL for the same BIGINT, which notes each row on the way
   */
  String hold(
      List<CommitChange> changes,
      List<Column> columns,
      List<Column> others,
      UnaryOperator<String> noting) {
    List<Column> all = Stream.concat(columns.stream(), others.stream()).distinct().toList();
    Session session = scans.session();
    String count = noting.apply(SIGN);
    // These may spare a statement for the bounds of a lookup by time.
    Map<Column, TappedSpan> spans = new HashMap<>();
    for (Column column : columns) {
      if (TIMES.contains(column.type()) && spans.size() < MOST_SPANS) {
        TappedSpan span = session.tapping().newSpan();
        spans.put(column, span);
        count = span.noting("epoch_us(" + column.quoted() + ")", count);
      }
    }
    String select = "select *, " + count + " as _fr_count from ";
    String held = session.setAside(reading(changes, columns), () -> select + stated(changes, all));
    spans.forEach((column, span) -> session.tapping().keepSpan(held, column.name(), span));
    return held;
  }

  /**
   * A table of the {@link #signed} rows, with more columns, if just these have been read already.
   */
  public Optional<String> take(List<CommitChange> changes, List<Column> columns) {
    return changes.stream().allMatch(change -> change.pieces().isEmpty())
        ? scans.session().take(reading(changes, columns))
        : Optional.empty();
  }

  private Reading reading(List<CommitChange> changes, List<Column> columns) {
    return new Reading(
        table.table(),
        table.schema(),
        changes.stream().collect(toMap(CommitChange::version, CommitChange::changeFiles)),
        columns);
  }

  /**
   * A relation of the change files as they are: the columns, {@link #CHANGE_TYPE} and {@link
   * Load#VERSION}.
   */
  public String stated(List<CommitChange> changes, List<Column> columns) {
    List<Piece> pieces =
        changes.stream()
            .flatMap(
                change ->
                    change.changeFiles().stream()
                        .map(file -> Piece.except(file, new RoaringBitmap(), change.version())))
            .toList();
    // The change type has no field id, so change files are read by physical name.
    Schema schema = new Schema(table.schema().plus(CHANGE_TYPE).fields(), false);
    return scans.unnumbered(
        new FileSet(table.table(), schema, List.of()),
        pieces,
        Stream.concat(columns.stream(), Stream.of(CHANGE_TYPE)).toList(),
        List.of(Load.VERSION));
  }
}

package dev.freshet.internal.table.scan;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.index.Segment;
import dev.freshet.internal.table.index.SegmentKey;
import dev.freshet.internal.table.index.Sought;
import dev.freshet.spi.Column;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Has DuckDB compute the fingerprints of sought keys, and of the rows of a table's files.
 *
 * @param owned the rows that count
 */
record Fingerprints(Scans scans, FileSet table, List<Column> key, Scope owned, String salt) {
  private static final int BELOW_HIGH = 65;

  /** A segment of the file at a place. */
  record Part(int file, SegmentKey key) {}

  static String of(String salt, List<Column> key) {
    return Digests.of(salt, key.stream().map(Digests::hashable).toList());
  }

  static String high(String print) {
    return "(" + print + " >> " + BELOW_HIGH + ")::bigint";
  }

  static String low(String print) {
    return "(" + print + " & 4294967295)::bigint";
  }

  /** As {@link #high} and {@link #low}, which cost more to plan than this does for few keys. */
  static Sought.Print print(BigInteger whole, long tag) {
    return new Sought.Print(whole.shiftRight(BELOW_HIGH).longValue(), whole.intValue(), tag);
  }

  /**
   * A query for {@link #read}.
   *
   * @param tag SQL over the relation of keys, for the number by which a hit names its key
   * @param partition likewise, for a number that is not negative
   */
  String ofKeys(String keys, String tag, String partition) {
    return "select -1::bigint - %s as _fr_part, (%s)::bigint as _fr_row_number, %s as _fr_print from %s"
        .formatted(partition, tag, of(salt, key), keys);
  }

  /**
   * One statement gives the rows of the segments, and adds the keys' fingerprints to a list.
   *
   * @param keys about how many the queries give
   */
  List<Segment.Builder> read(
      List<String> ofKeys, long keys, List<Part> batch, List<Sought.Print> prints) {
    List<String> queries = new ArrayList<>(ofKeys);
    List<Piece> pieces = new ArrayList<>();
    List<Segment.Builder> builders = new ArrayList<>();
    for (Part part : batch) {
      pieces.add(Piece.except(fileOf(part), new RoaringBitmap(), (long) pieces.size()));
      builders.add(new Segment.Builder(part.key().rows()));
    }
    if (!batch.isEmpty()) {
      queries.add(
          "select _fr_part, _fr_row_number, %s as _fr_print from %s where %s"
              .formatted(
                  of(salt, key),
                  owned.filter(
                      scans.read(table, pieces, owned.columnsWith(key), List.of("_fr_part"))),
                  stretchOf(batch.get(0))));
    }
    if (queries.isEmpty()) {
      return builders;
    }
    scans
        .session()
        .forEachLongs(
            "select _fr_part, _fr_row_number, %s, %s from (%s)"
                .formatted(
                    high("_fr_print"), low("_fr_print"), String.join(" union all ", queries)),
            keys + batch.stream().mapToLong(part -> part.key().rows()).sum(),
            row -> {
              if (row[0] < 0) {
                prints.add(new Sought.Print(row[2], (int) row[3], row[1], -1 - row[0]));
              } else if (!builders.get((int) row[0]).add((int) row[1], row[2], (int) row[3])) {
                throw Problems.damaged(
                    "the data file " + fileOf(batch.get((int) row[0])).location(table.table()),
                    "it has more rows than the log says",
                    null);
              }
            });
    return builders;
  }

  /** The last segment is open, so that no row is missed where the log counts too few. */
  private String stretchOf(Part part) {
    long end = (long) part.key().first() + part.key().rows();
    return (part.key().first() == 0 ? "true" : "_fr_row_number >= " + part.key().first())
        + (end < fileOf(part).stats().records().orElse(0) ? " and _fr_row_number < " + end : "");
  }

  private DataFile fileOf(Part part) {
    return table.files().get(part.file());
  }
}

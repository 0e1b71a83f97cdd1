package dev.freshet.internal.target.write;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Repeats;
import dev.freshet.internal.duck.TappedRows;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells whether some stored rows equal rows that are at hand. To read one row costs a whole row
 * group, and changes keep meeting the same ones, so the hashes of the rows around it stay on the
 * heap. Data files never change.
 */
public final class RowHashes {
  private static final int BLOCK_ROWS = 8192;

  /** The share of the cache that one comparison may fill. */
  private static final int SHARE = 4;

  private final Scans scans;
  private final FileSet table;
  private final Cache<List<Object>, long[]> cache;
  private final String layout;

  /** By the position of a block's first row. */
  private final Map<Long, long[]> blocks = new HashMap<>();

  private long[] ofAdded = {};

  RowHashes(Scans scans, FileSet table) {
    this.scans = scans;
    this.table = table;
    this.cache = scans.index().rowHashes();
    this.layout = (table.table() + table.schema()).intern();
  }

  /**
   * Writes the live rows of some files as one, and keeps their hashes on the way if they are few.
   *
   * @param rows a relation of them
   */
  public static List<DataFile> keeping(
      Scans scans, FileSet old, String rows, Function<String, List<DataFile>> write) {
    RowHashes hashes = new RowHashes(scans, old);
    long count = old.liveRows().orElse(Long.MAX_VALUE);
    if (count > TappedRows.MOST || !hashes.canTell()) {
      return write.apply(rows);
    }
    TappedRows tap = scans.session().tapping().newRows();
    List<DataFile> written =
        write.apply(
            "(from (select *, row_number() over () - 1 as _fr_place from %s) where %s = 0)"
                .formatted(
                    rows,
                    tap.noting("_fr_place", hashes.hash(old.schema().columns()), "''", "''", "0")));
    tap.all(count)
        .filter(any -> written.size() == 1)
        .ifPresent(
            noted -> {
              long[] block = new long[noted.size()];
              noted.forEach(row -> block[(int) row.number()] = row.hash());
              hashes.cache.put(hashes.key(written.get(0), 0), block);
            });
    return written;
  }

  /** Equal variants may differ in their bytes. */
  boolean canTell() {
    return table.schema().fields().stream().noneMatch(SchemaField::hasVariants);
  }

  /**
   * False also where it would cost too much to tell.
   *
   * @param positions row numbers, by the file's place
   * @param rows a relation of the table's columns and a sign, of which the negative are compared
   * @param count about how many those are
   * @param isInOrder whether the others are written as one file in their order
   */
  boolean areEqual(
      Map<Integer, RoaringBitmap> positions, String rows, long count, boolean isInOrder) {
    List<Long> missing = new ArrayList<>();
    long needed = 0;
    for (Map.Entry<Integer, RoaringBitmap> file : positions.entrySet()) {
      long records = table.files().get(file.getKey()).stats().records().orElse(0);
      RoaringBitmap wanted = file.getValue();
      if (wanted.last() >= records) {
        return false;
      }
      for (long row = wanted.first(); row >= 0; ) {
        long first = row - row % BLOCK_ROWS;
        long block = ((long) file.getKey() << 32) + first;
        int size = (int) Math.min(BLOCK_ROWS, records - first);
        needed += size;
        if (needed * Long.BYTES > cache.capacity() / SHARE) {
          return false;
        }
        Optional<long[]> known = cache.find(key(block));
        blocks.put(block, known.orElseGet(() -> new long[size]));
        if (known.isEmpty()) {
          missing.add(block);
        }
        row = wanted.nextValue((int) (first + size));
      }
    }
    boolean keepsAdded = isInOrder && count - count(positions) <= BLOCK_ROWS;
    long[] given = hashAndFill(rows, keepsAdded, missing, positions);
    LongStream.Builder stored = LongStream.builder();
    positions.forEach(
        (file, wanted) ->
            wanted.forEach((int row) -> stored.add(blockOf(file, row)[row % BLOCK_ROWS])));
    return Arrays.equals(given, stored.build().sorted().toArray());
  }

  /** Takes the file of the rows that {@link #areEqual} has met and not compared. */
  void keepAdded(DataFile file) {
    if (ofAdded.length <= BLOCK_ROWS && file.stats().records().orElse(-1) == ofAdded.length) {
      cache.put(key(file, 0), ofAdded);
    }
  }

  /** One statement fills the missing blocks, and gives the sorted hashes of the rows at hand. */
  private long[] hashAndFill(
      String rows, boolean keepsAdded, List<Long> missing, Map<Integer, RoaringBitmap> positions) {
    List<Column> columns = table.schema().columns();
    String hash = Repeats.asFound(hash(columns));
    List<String> queries = new ArrayList<>();
    queries.add(
        "select -1::bigint, _fr_count, %s from %s%s"
            .formatted(hash, rows, keepsAdded ? "" : " where _fr_count < 0"));
    Map<Integer, RoaringBitmap> read = new HashMap<>();
    for (long block : missing) {
      long first = (int) block;
      int file = (int) (block >> 32);
      read.computeIfAbsent(file, any -> new RoaringBitmap())
          .add(first, first + blockOf(file, first).length);
    }
    if (!read.isEmpty()) {
      List<Piece> pieces = new ArrayList<>();
      read.forEach(
          (file, some) -> pieces.add(Piece.only(table.files().get(file), some, (long) file)));
      queries.add(
          "select _fr_file, _fr_row_number, %s from %s"
              .formatted(hash, scans.read(table, pieces, columns, List.of("_fr_file"))));
    }
    LongStream.Builder given = LongStream.builder();
    LongStream.Builder others = LongStream.builder();
    scans
        .session()
        .forEachLongs(
            String.join(" union all ", queries),
            count(positions) + count(read),
            row -> {
              if (row[0] < 0) {
                (row[1] < 0 ? given : others).add(row[2]);
              } else {
                blockOf((int) row[0], row[1])[(int) row[1] % BLOCK_ROWS] = row[2];
              }
            });
    missing.forEach(block -> cache.put(key(block), requireNonNull(blocks.get(block))));
    ofAdded = others.build().toArray();
    return given.build().sorted().toArray();
  }

  /** DuckDB's own hash is far the cheaper, but does not tell all nested values apart. */
  private String hash(List<Column> columns) {
    Equality bytes = Equality.ofBytes(columns);
    return table.schema().fields().stream().allMatch(field -> field.members().isEmpty())
        ? "hash(" + String.join(", ", bytes.terms()) + ")"
        : "(" + Digests.ofRow(columns, bytes) + " >> 64)";
  }

  private long[] blockOf(int file, long row) {
    return requireNonNull(blocks.get(((long) file << 32) + row - row % BLOCK_ROWS));
  }

  private List<Object> key(long block) {
    return key(table.files().get((int) (block >> 32)), (int) block);
  }

  private List<Object> key(DataFile file, int firstRow) {
    return List.of(
        layout, file.path(), file.size(), file.modifiedMillis(), file.partition(), firstRow);
  }

  private static long count(Map<Integer, RoaringBitmap> rows) {
    return rows.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }
}

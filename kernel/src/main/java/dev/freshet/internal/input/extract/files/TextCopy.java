package dev.freshet.internal.input.extract.files;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.PathLiteral;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.SideBySide;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cells of text files, copied to where DuckDB can read them, with each row's place in {@code
 * pos}. A look at the first rows finds the columns, and all threads then copy a share of the bytes
 * each. If they meet anything else, or a fault, one thread looks at all rows. So every message
 * comes from a reading in order, and a cut within a record is noticed as a fault would be.
 *
 * @param pieces the files, or the stretches of them that were read apart
 */
record TextCopy(String folder, String relation, List<ExtractFile> pieces, boolean hasRows) {
  private static final int FIRST_LOOK_ROWS = 10_000;
  private static final long LEAST_SHARE_BYTES = 1 << 20;
  private static final long HEAP_PER_THREAD = 128 << 20;

  /** A position has the piece's number above this many bits of line number. */
  private static final int LINE_BITS = 40;

  /** A format's reader. It changes nothing that it has learned while it copies. */
  interface Parser {
    List<TextColumn> columns();

    default int width() {
      return columns().size();
    }

    /**
     * Reads some lines of a file.
     *
     * @param row takes the cells, or is null if they are only looked at
     * @param ended is told the line of each row, and says whether to go on
     */
    void read(int file, ExtractFile piece, Spool.@Nullable Slot row, LongPredicate ended);

    /** Whether the reading of a file may begin at any line. */
    boolean mayCut();

    /** A file's value for {@link PathColumns#FILE}. */
    default String tag(int file) {
      return PathColumns.tag(file);
    }
  }

  private record Piece(int number, int file, ExtractFile lines) {}

  static TextCopy of(FetchRequest request, List<ExtractFile> files, Parser parser) {
    List<List<Piece>> shares = share(request, files, parser.mayCut());
    look(files, parser, FIRST_LOOK_ROWS);
    return copy(request, shares, parser)
        .or(
            () -> {
              look(files, parser, Long.MAX_VALUE);
              return copy(request, shares, parser);
            })
        .or(() -> copy(request, share(request, files, false), parser))
        .orElseThrow(
            () ->
                ExtractErrors.failed(
                    request.spec() + " changed while they were read.", "Run again.", null));
  }

  String place(long position) {
    return pieces.get((int) (position >> LINE_BITS)).at(position & ((1L << LINE_BITS) - 1));
  }

  void delete() {
    Folders.delete(Locations.toPath(folder));
  }

  /** Reads on until so many rows have brought no new column. */
  private static void look(List<ExtractFile> files, Parser parser, long rows) {
    parser.columns().forEach(TextColumn::rewind);
    long[] left = {rows};
    int[] width = {0};
    LongPredicate more =
        line -> {
          left[0] = parser.width() > width[0] ? rows : left[0] - 1;
          width[0] = parser.width();
          return goesOn() && left[0] > 0;
        };
    for (int file = 0; file < files.size() && left[0] > 0; file++) {
      parser.read(file, files.get(file), null, more);
    }
  }

  private static Optional<TextCopy> copy(
      FetchRequest request, List<List<Piece>> shares, Parser parser) {
    List<Column> columns = new ArrayList<>();
    for (TextColumn column : parser.columns()) {
      columns.add(new Column(column.cell(), column.settle(request)));
    }
    columns.add(new Column("pos", Primitive.LONG));
    boolean tags = request.spec().hasPathColumns();
    if (tags) {
      columns.add(new Column(PathColumns.FILE, Primitive.STRING));
    }
    String folder = request.session().newFolder();
    AtomicBoolean failed = new AtomicBoolean();
    List<Spool> spools =
        SideBySide.map(
            IntStream.range(0, shares.size()).boxed().toList(),
            share -> {
              Spool spool = new Spool(folder + "/" + share + "-", columns);
              copyShare(shares.get(share), parser, spool, tags, failed);
              return spool;
            });
    List<String> paths = spools.stream().flatMap(spool -> spool.files().stream()).toList();
    TextCopy copy =
        new TextCopy(
            folder,
            "read_parquet([%s], hive_partitioning = false)"
                .formatted(Sql.each(paths, PathLiteral::of)),
            shares.stream().flatMap(List::stream).map(Piece::lines).toList(),
            spools.stream().anyMatch(Spool::hasRows));
    if (failed.get() || !parser.columns().stream().allMatch(column -> column.isSettled(request))) {
      copy.delete();
      return Optional.empty();
    }
    return Optional.of(copy);
  }

  private static void copyShare(
      List<Piece> share, Parser parser, Spool spool, boolean tags, AtomicBoolean failed) {
    int width = parser.width();
    Spool.Slot row = spool.row();
    boolean done = false;
    try {
      for (Piece piece : share) {
        char[] tag = parser.tag(piece.file()).toCharArray();
        parser.read(
            piece.file(),
            piece.lines(),
            row,
            line -> {
              row.part(width).put(((long) piece.number() << LINE_BITS) + line);
              if (tags) {
                row.part(width + 1).put(0, tag, 0, tag.length);
              }
              spool.endRow();
              Unforeseen.unless(!failed.get());
              return goesOn();
            });
      }
      spool.finish();
      done = true;
    } catch (Unforeseen e) {
      return;
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.EXTRACT_INVALID)
          && !e.code().equals(ErrorCode.LIMIT_EXCEEDED)) {
        throw e;
      }
    } finally {
      failed.compareAndSet(false, !done);
    }
  }

  /** Each thread's pieces, of about equal size and in the order of the rows. */
  private static List<List<Piece>> share(
      FetchRequest request, List<ExtractFile> files, boolean cuts) {
    long[] sizes = files.stream().mapToLong(ExtractFile::size).toArray();
    long total = Arrays.stream(sizes).sum();
    long threads = Runtime.getRuntime().maxMemory() / HEAP_PER_THREAD;
    if (total > LEAST_SHARE_BYTES) {
      String setting = "select current_setting('threads')::bigint";
      threads = Math.min(threads, request.session().number(setting));
    }
    long each = Math.max(LEAST_SHARE_BYTES, total / Math.max(1, threads) + 1);
    List<List<Piece>> shares = new ArrayList<>();
    int pieces = 0;
    long room = 0;
    for (int file = 0; file < files.size(); file++) {
      ExtractFile whole = files.get(file);
      long from = 0;
      do {
        if (room <= 0) {
          shares.add(new ArrayList<>());
          room = each;
        }
        long to =
            cuts && from + room < sizes[file]
                ? whole.lineStartAfter(from + room, request.spec())
                : sizes[file];
        shares.get(shares.size() - 1).add(new Piece(pieces++, file, whole.between(from, to)));
        room -= to - from;
        from = to;
      } while (from < sizes[file]);
    }
    return shares;
  }

  private static boolean goesOn() {
    if (Thread.currentThread().isInterrupted()) {
      throw Failures.interrupted();
    }
    return true;
  }
}

package dev.freshet.internal.table.scan;

import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.FreshetException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Keeps the rows of files that run after run looks into, as tables that all sessions share. To read
 * one row of a Parquet file costs a whole row group, and a file with its mask never changes.
 * Thread-safe.
 */
public final class HeldFiles {
  /** To hold a file costs about as much as half so many reads. */
  private static final int LEAST_READS = 16;

  private static final int MOST_FILES = 4;
  private static final long MOST_ROWS = 500_000;
  private static final int MEMORY_SHARE = 16;
  private static final int MOST_COUNTED = 4096;
  private static final long LEAST_BYTES = 256 << 10;

  /** A table, which is dropped once neither the map nor a session has it. */
  private static final class Held {
    final String name;
    final long bytes;
    int owners = 1;

    Held(String name, long bytes) {
      this.name = name;
      this.bytes = bytes;
    }
  }

  private final Database database;
  private final long capacity;
  private final Cache<List<Object>, Long> reads = Cache.ofSize(MOST_COUNTED);
  private final Map<List<Object>, Held> held = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  public HeldFiles(Database database) {
    this.database = database;
    this.capacity = database.settings().memoryBytes() / MEMORY_SHARE;
  }

  /** Lets go of all rows. */
  public synchronized void clear() {
    reads.removeIf(any -> true);
    shrinkTo(0);
  }

  /** As {@link Scans#live}, from memory if all the files are held or now deserve to be. */
  String live(Scans scans, FileSet files, List<Column> columns) {
    List<SchemaField> fields =
        columns.stream().map(column -> files.schema().get(column.name())).toList();
    if (files.files().isEmpty()
        || files.files().size() > MOST_FILES
        || files.liveRows().orElse(Long.MAX_VALUE) > MOST_ROWS
        || fields.isEmpty()
        || fields.stream().anyMatch(field -> !field.members().isEmpty() || field.hasVariants())) {
      return scans.live(files, columns);
    }
    List<String> tables =
        files.files().stream()
            .flatMap(file -> tableOf(scans, files.with(List.of(file)), fields).stream())
            .toList();
    if (tables.size() < files.files().size()) {
      return scans.live(files, columns);
    }
    return tables.size() == 1
        ? tables.get(0)
        : "(from " + String.join(" union all from ", tables) + ")";
  }

  private Optional<String> tableOf(Scans scans, FileSet one, List<SchemaField> fields) {
    DataFile file = one.files().get(0);
    List<Object> key =
        Arrays.asList(
            one.table(),
            one.id(),
            one.schema().matchesById(),
            fields,
            file.path(),
            file.deletionVector(),
            file.size(),
            file.modifiedMillis(),
            file.partition());
    Optional<String> known = use(key, scans.session());
    if (known.isPresent()) {
      return known;
    }
    // A file that is too large goes on counting, and so is not weighed again.
    long count = reads.put(key, reads.find(key).orElse(0L) + 1);
    if (count == (scans.index().limits().weighs() ? LEAST_READS : 1)) {
      try {
        hold(scans, key, one, fields.stream().map(SchemaField::column).toList());
      } catch (FreshetException e) {
        // The fault may lie in rows that the run does not need. If not, its own read will fail.
        LoggerFactory.getLogger(HeldFiles.class).debug("Did not hold {}", file.path(), e);
      }
    }
    return use(key, scans.session());
  }

  private void hold(Scans scans, List<Object> key, FileSet one, List<Column> columns) {
    Session session = scans.session();
    String rows = scans.live(one, columns);
    String width = String.join(" + ", columns.stream().map(HeldFiles::bytesOf).toList());
    long size =
        LEAST_BYTES
            + session.number("select coalesce(sum(%s), 0)::bigint from %s".formatted(width, rows));
    if (size <= capacity / 2) {
      String name = database.newSharedName();
      session.execute("create table " + name + " as from " + rows);
      add(key, new Held(name, size));
    }
  }

  /** SQL for a value's room in memory, of which a file's size says little. */
  private static String bytesOf(Column column) {
    if (column.type() == Primitive.STRING || column.type() == Primitive.BINARY) {
      String length = column.type() == Primitive.STRING ? "strlen" : "octet_length";
      return "8 + coalesce(%s(%s), 0)".formatted(length, column.quoted());
    }
    return column.type() instanceof Primitive ? "8" : "16";
  }

  private synchronized Optional<String> use(List<Object> key, Session session) {
    Held table = held.get(key);
    if (table == null) {
      return Optional.empty();
    }
    table.owners++;
    session.onClose(() -> release(table));
    return Optional.of(table.name);
  }

  private synchronized void add(List<Object> key, Held table) {
    reads.remove(key);
    if (held.putIfAbsent(key, table) == null) {
      bytes += table.bytes;
      shrinkTo(capacity);
    } else {
      release(table);
    }
  }

  private void shrinkTo(long most) {
    for (Iterator<Held> oldest = held.values().iterator(); bytes > most; ) {
      Held table = oldest.next();
      oldest.remove();
      bytes -= table.bytes;
      release(table);
    }
  }

  private synchronized void release(Held table) {
    if (--table.owners == 0) {
      database.dropShared(table.name);
    }
  }
}

package dev.freshet.bench.workload;

import static dev.freshet.bench.workload.Change.TAIL_INSERTS;
import static dev.freshet.bench.workload.Change.TAIL_UPDATES;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.fixtures.TestTable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/** Commits changes to the transfers table as a MERGE would: vectors, new files and change files. */
final class History {

  private final Transfers transfers;
  private final TableWriter writer;
  private final Random random;
  private final List<DataFile> firstFiles = new ArrayList<>();
  private final Map<Long, Place> moved = new HashMap<>();
  private long end;
  private int revision;

  /** Goes on from a table that has only its first rows. Each round gives different changes. */
  History(Transfers transfers, TestTable table, int round) {
    this.transfers = transfers;
    this.writer = new TableWriter(table);
    this.random = new Random(transfers.seed() * 1_000 + round);
    this.end = transfers.end();
    List<ObjectNode> files = table.actions(Workload.FIRST_VERSION, "add");
    files
        .subList(files.size() - Transfers.MONTHS * Transfers.FILES_PER_MONTH, files.size())
        .forEach(file -> firstFiles.add(new DataFile(file)));
  }

  /** Commits one more change, and returns its version. */
  long commit(Change change) {
    NavigableSet<Long> rows = change == Change.TAIL ? tail() : oneInEach(change.stride);
    revision++;
    Set<DataFile> masked = new LinkedHashSet<>();
    rows.stream()
        .collect(groupingBy(transfers::monthOf, TreeMap::new, Collectors.toList()))
        .forEach((month, ofMonth) -> write(month, ofMonth, masked));
    masked.forEach(file -> file.action = writer.mask(file.action, file.deleted));
    end = Math.max(end, rows.last() + 1);
    return writer.commit("MERGE");
  }

  private NavigableSet<Long> tail() {
    NavigableSet<Long> rows = new TreeSet<>();
    long day = Math.max(transfers.rowsPerDay(), 2 * TAIL_UPDATES);
    while (rows.size() < TAIL_UPDATES) {
      rows.add(end - 1 - random.nextLong(day));
    }
    LongStream.range(end, end + TAIL_INSERTS).forEach(rows::add);
    return rows;
  }

  private NavigableSet<Long> oneInEach(int stride) {
    NavigableSet<Long> rows = new TreeSet<>();
    for (long first = 0; first + stride <= transfers.end(); first += stride) {
      rows.add(first + random.nextInt(stride));
    }
    return rows;
  }

  private void write(LocalDate month, List<Long> rows, Set<DataFile> masked) {
    StringJoiner numbers = new StringJoiner(",");
    StringJoiner oldRevisions = new StringJoiner(",");
    for (long row : rows) {
      numbers.add(Long.toString(row));
      if (row < end) {
        Place old = placeOf(row);
        old.file().deleted.add(old.position());
        masked.add(old.file());
        oldRevisions.add(Integer.toString(old.revision()));
      } else {
        oldRevisions.add("-1");
      }
    }
    String changed =
        "select unnest(string_split('%s', ','))::bigint as n, unnest(string_split('%s', ','))::int as was, %s as revision"
            .formatted(numbers, oldRevisions, revision);
    DataFile file = new DataFile(writer.add(month, transfers.rows(month, changed, "")));
    for (int position = 0; position < rows.size(); position++) {
      moved.put(rows.get(position), new Place(file, position, revision));
    }
    String images =
        """
        select n, if(_change_type = 'update_preimage', was, revision) as revision, _change_type
        from (select *, unnest(if(was < 0, ['insert'], ['update_preimage', 'update_postimage'])) as _change_type
          from (%s))"""
            .formatted(changed);
    writer.addChanges(month, transfers.rows(month, images, ", _change_type"));
  }

  private Place placeOf(long row) {
    Place place = moved.get(row);
    long size = transfers.rowsPerFile();
    return place != null
        ? place
        : new Place(firstFiles.get((int) (row / size)), (int) (row % size), 0);
  }

  private record Place(DataFile file, int position, int revision) {}

  private static final class DataFile {
    final RoaringBitmap deleted = new RoaringBitmap();
    ObjectNode action;

    DataFile(ObjectNode action) {
      this.action = action;
    }
  }
}

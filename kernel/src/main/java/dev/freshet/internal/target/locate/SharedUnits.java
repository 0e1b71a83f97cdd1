package dev.freshet.internal.target.locate;

import static java.util.stream.Collectors.groupingBy;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Repeats;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks for rows that share a unit in files that were just written. */
public final class SharedUnits {
  private SharedUnits() {}

  /**
   * False if it is certain that there are none. Partitions that the unit tells apart are searched
   * one by one.
   */
  public static boolean mayExist(Scans scans, FileSet table, List<Column> unit) {
    if (unit.isEmpty()) {
      return false;
    }
    List<SchemaField> partitions =
        unit.stream()
            .map(column -> table.schema().get(column.name()))
            .filter(SchemaField::isPartition)
            .toList();
    Map<List<String>, List<DataFile>> apart =
        table.files().stream()
            .collect(
                groupingBy(
                    file ->
                        partitions.stream()
                            .map(field -> field.valueIn(file.partition()))
                            .toList()));
    List<DataFile> batch = new ArrayList<>();
    for (Iterator<List<DataFile>> parts = apart.values().iterator(); parts.hasNext(); ) {
      batch.addAll(parts.next());
      if (!parts.hasNext() || table.with(batch).bytes() >= 64 << 20) {
        if (haveOneHash(scans, table.with(batch), unit)) {
          return true;
        }
        batch = new ArrayList<>();
      }
    }
    return false;
  }

  private static boolean haveOneHash(Scans scans, FileSet files, List<Column> unit) {
    Session session = scans.session();
    String rows = scans.live(files, unit);
    String hash = "hash(" + Sql.each(unit, Digests::hashable) + ")";
    Optional<long[]> again = Optional.empty();
    if (files.liveRows().orElse(Long.MAX_VALUE) <= Repeats.MOST) {
      Repeats repeats = session.tapping().newRepeats();
      again =
          repeats.among(
              session.number(
                  "select count(*), max(" + repeats.noting(hash, "0") + ") from " + rows));
    }
    String grouped = "select 1 from " + rows + " group by " + hash + " having count(*) > 1 limit 1";
    return again.map(hashes -> hashes.length > 0).orElseGet(() -> !session.rows(grouped).isEmpty());
  }
}

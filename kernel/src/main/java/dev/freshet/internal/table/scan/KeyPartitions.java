package dev.freshet.internal.table.scan;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Numbers keys and files by the partition columns that belong to the key, so that a key is sought
 * only in files with its number. DuckDB computes both numbers, since a log may spell one value in
 * several ways. Partitions that share a number only cost time.
 */
record KeyPartitions(FileSet table, List<Column> columns) {
  /** Run after run mostly meets the same partitions. */
  private static final Cache<List<Object>, Map<String, Long>> NUMBERS = Cache.ofSize(64);

  static KeyPartitions of(FileSet table, List<Column> key) {
    return new KeyPartitions(
        table,
        key.stream().filter(column -> table.schema().get(column.name()).isPartition()).toList());
  }

  /** SQL for a key's number, which is not negative. It needs a partition column. */
  String ofKey() {
    return "(hash(" + Sql.each(columns, Digests::hashable) + ") >> 2)::bigint";
  }

  /** By place, the numbers of some files. Empty if that would not tell them apart. */
  Map<Integer, Long> ofFiles(Session session, List<Integer> places) {
    List<String> values = places.stream().map(place -> valuesOf(table.files().get(place))).toList();
    List<String> distinct = values.stream().distinct().toList();
    if (distinct.size() < 2) {
      return Map.of();
    }
    Map<String, Long> byValues =
        NUMBERS.get(List.of(columns, Set.copyOf(distinct)), () -> numbersOf(session, distinct));
    Map<Integer, Long> numbers = new HashMap<>();
    for (int at = 0; at < places.size(); at++) {
      numbers.put(places.get(at), byValues.get(values.get(at)));
    }
    return numbers;
  }

  private Map<String, Long> numbersOf(Session session, List<String> distinct) {
    Map<String, Long> byValues = new HashMap<>();
    session.forEach(
        "select _fr_place, %s from (values %s) _fr_partitions(_fr_place, %s)"
            .formatted(
                ofKey(),
                IntStream.range(0, distinct.size())
                    .mapToObj(at -> "(" + at + "::bigint, " + distinct.get(at) + ")")
                    .collect(joining(", ")),
                Sql.names(columns)),
        row -> byValues.put(distinct.get((int) row.number(0)), row.number(1)));
    return byValues;
  }

  private String valuesOf(DataFile file) {
    return Sql.each(
        columns, column -> Conversion.partitionValue(table.schema().get(column.name()), file));
  }
}

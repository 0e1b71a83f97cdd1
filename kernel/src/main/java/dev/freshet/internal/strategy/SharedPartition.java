package dev.freshet.internal.strategy;

import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.target.write.Partitions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the one target partition that some source files' output lies in. DuckDB scatters the rows
 * when it partitions them itself, so that no row group can be skipped later, and is slower too.
 */
final class SharedPartition {
  private SharedPartition() {}

  /** The partition's values by physical name, if the log alone shows that there is just one. */
  static Optional<Map<String, String>> of(Program program, Schema target, FileSet source) {
    Map<String, String> values = new HashMap<>();
    for (SchemaField field : target.fields()) {
      if (field.isPartition()) {
        Optional<String> value =
            copied(program, field, source)
                .or(() -> owned(program, field))
                .filter(text -> Partitions.isSpelledOneWay(field.type(), text));
        if (value.isEmpty()) {
          return Optional.empty();
        }
        values.put(field.physicalName(), value.get());
      }
    }
    return Optional.of(values);
  }

  private static Optional<String> copied(Program program, SchemaField field, FileSet source) {
    return program.query().output().stream()
        .filter(
            column ->
                column.name().equalsIgnoreCase(field.name())
                    && column.type().equals(field.type().sql()))
        .findFirst()
        .flatMap(column -> program.query().sourceOf(column.name()))
        .flatMap(source.schema()::find)
        .filter(origin -> origin.isPartition() && origin.type().equals(field.type()))
        .map(
            origin ->
                source.files().stream()
                    .map(file -> origin.valueIn(file.partition()))
                    .distinct()
                    .toList())
        .filter(values -> values.size() == 1)
        .map(values -> values.get(0));
  }

  /** A row with another value fails the write. */
  private static Optional<String> owned(Program program, SchemaField field) {
    return program.pipeline().target().slice().entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(field.name()))
        .map(Map.Entry::getValue)
        .findFirst();
  }
}

package dev.freshet.internal.strategy;

import dev.freshet.Pipeline;
import dev.freshet.Target;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Widening;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Fits a pipeline's output to a target that evolves. Once the source has dropped {@code note},
 * {@code select * from source} runs as {@code select *, null::varchar as note from (select * from
 * source)}, so that a strategy carries the stored values along when it closes a version.
 */
public final class Evolution {
  private Evolution() {}

  /**
   * The pipeline to run in place of the stated one, unless that fits.
   *
   * @param written the columns that it has written so far
   */
  public static Optional<Pipeline> of(Program stated, Schema table, List<String> written) {
    Schema now = Schema.of(stated.contract().target());
    List<Column> dropped = new ArrayList<>();
    for (String name : written) {
      if (now.find(name).isEmpty()) {
        table.find(name).map(SchemaField::column).ifPresent(dropped::add);
      }
    }
    List<String> casts = new ArrayList<>();
    for (Column column : stated.request().output()) {
      ColumnType kept = table.find(column.name()).map(SchemaField::type).orElse(column.type());
      ColumnType common = Widening.common(column.type(), kept).orElse(column.type());
      if (storesHashes(stated)
          && Widening.holds(common, kept)
          && !Widening.keepsKinds(common, kept)) {
        throw new FreshetException(
            ErrorCode.SCHEMA_CHANGED,
            "%s has '%s' as %s, and the stored row hashes are those of its values as %s."
                .formatted(stated.pipeline(), column.name(), common.sql(), kept.sql()),
            "Nothing was written. Give the column a new name in the SQL, or cast it to its old type, and run with --accept-change.");
      }
      if (!common.equals(column.type())) {
        casts.add("%1$s::%2$s as %1$s".formatted(column.quoted(), common.sql()));
      }
    }
    if (dropped.isEmpty() && casts.isEmpty()) {
      return Optional.empty();
    }
    List<String> selected = new ArrayList<>();
    selected.add(casts.isEmpty() ? "*" : "* replace (" + String.join(", ", casts) + ")");
    List<String> ignored = new ArrayList<>();
    for (Column column : dropped) {
      selected.add("null::" + column.type().sql() + " as " + column.quoted());
      if (keepsDroppedValues(stated)) {
        ignored.add(column.name());
      }
    }
    String sql =
        "select %s from (%s)".formatted(String.join(", ", selected), stated.query().executable());
    return Optional.of(stated.pipeline().withSql(sql, ignored));
  }

  /**
   * Whether a stored row keeps the value of a dropped column, which then counts for no change. A
   * mirror of the SQL's rows takes the null instead, and a stored hash covers every value.
   */
  public static boolean keepsDroppedValues(Program program) {
    return program.pipeline().target().schemaChange() == Target.SchemaChange.EVOLVE
        && !storesHashes(program)
        && (program.contract().has(Trait.ROWS_BY_HASH)
            || !program.keeping().mirrors()
            || program.pipeline().intervals().isPresent());
  }

  private static boolean storesHashes(Program program) {
    return program.contract().has(Trait.ROWS_BY_HASH)
        && program.contract().has(Trait.ADDS_ONLY)
        && program.contract().has(Trait.KEEPS_HISTORY);
  }
}

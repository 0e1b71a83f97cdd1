package dev.freshet.internal.duck;

import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What makes two rows the same. DuckDB calls some values equal that later SQL can tell apart: 0.0
 * and -0.0, a month and 30 days, and texts under a collation. All NaNs are one value, since writers
 * do not keep their bits. Variants are the same if DuckDB calls them equal, since shredding keeps
 * neither the width nor the scale of their numbers.
 *
 * @param columns quoted names
 * @param marks expressions over the columns that differ where such values do; mostly there are none
 * @param hashed the columns as a hash function must be given them
 */
public record Equality(List<String> columns, List<String> marks, List<String> hashed) {

  /** Equal bytes, for columns as Delta stores them, which have no collation. */
  public static Equality ofBytes(List<Column> columns) {
    return ofBytes(Field.of(columns), false);
  }

  /**
   * Equal bytes, for columns of any type.
   *
   * @param mayCollate whether any text may have a collation, which a type's name does not show
   */
  public static Equality ofBytes(List<Field> fields, boolean mayCollate) {
    List<String> marks = new ArrayList<>();
    for (Field field : fields) {
      DuckType type = field.duckType();
      if (type.isFloat()) {
        marks.add("(%1$s = 0 and signbit(%1$s))".formatted(field.quoted()));
      } else if (mayCollate && type.is("VARCHAR")) {
        marks.add("encode(" + field.quoted() + ")");
      } else if (type.contains("DOUBLE", "FLOAT", "INTERVAL", "TIME WITH TIME ZONE")
          || (mayCollate && type.contains("VARCHAR", "JSON"))) {
        marks.add("md5_number(replace(" + field.quoted() + "::varchar, '-nan', 'nan'))");
      }
    }
    return new Equality(
        fields.stream().map(Field::quoted).toList(), List.copyOf(marks), hashed(fields));
  }

  /** As the row hash has it, where 0.0 equals -0.0. */
  public static Equality ofValues(List<Column> columns) {
    return new Equality(
        columns.stream().map(Column::quoted).toList(), List.of(), hashed(Field.of(columns)));
  }

  private static List<String> hashed(List<Field> fields) {
    return fields.stream().map(field -> Digests.hashable(field.quoted(), field.type())).toList();
  }

  /** Also by these columns, whose equal values have equal bytes. */
  public Equality and(List<String> names) {
    return new Equality(
        Stream.concat(columns.stream(), names.stream()).toList(),
        marks,
        Stream.concat(hashed.stream(), names.stream()).toList());
  }

  /** The expressions to group or to digest by. */
  public List<String> terms() {
    return Stream.concat(columns.stream(), marks.stream()).toList();
  }

  /**
   * A relation of the columns: the first relation's rows, less one copy for each of the second's.
   */
  public String minus(String rows, String taken) {
    List<String> selected = new ArrayList<>(columns);
    for (String mark : marks) {
      selected.add(mark + " as _fr_mark" + selected.size());
    }
    String rest =
        Sql.of("(select {selected} from {rows} except all select {selected} from {taken})")
            .with("selected", String.join(", ", selected))
            .with("rows", rows)
            .with("taken", taken)
            .build();
    return marks.isEmpty() ? rest : "(select " + String.join(", ", columns) + " from " + rest + ")";
  }
}

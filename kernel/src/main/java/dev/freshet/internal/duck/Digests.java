package dev.freshet.internal.duck;

import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Digests for comparing values. They may change with DuckDB's version. */
public final class Digests {
  private static volatile @Nullable String version;

  private Digests() {}

  /** What a digest that outlives the process depends on. */
  public static String version(Session session) {
    String known = version;
    if (known == null) {
      known =
          session.rows("select library_version || source_id from pragma_version()").get(0).text(0);
      version = known;
    }
    return known;
  }

  /** SQL for a 128-bit number that stands for the values, of which there is at least one. */
  public static String of(String salt, List<String> values) {
    // The leading string makes the sort key a blob. A short one would be a number.
    return "md5_number(create_sort_key("
        + Sql.text(salt)
        + ", 'asc nulls last', "
        + Sql.each(values, value -> value + ", 'asc nulls last'")
        + "))";
  }

  /** The column as a hash or a digest must be given it, so that equal values agree. */
  public static String hashable(Column column) {
    return hashable(column.quoted() + "::" + column.type().sql(), column.type().sql());
  }

  /** DuckDB compares variants by their values, and hashes them by their layout. */
  public static String hashable(String value, String type) {
    return new DuckType(type).contains("VARIANT")
        ? "variant_comparator(" + value + "::variant)"
        : value;
  }

  /** As {@link #of}, for any number of stored columns that are equal in this way. */
  public static String ofRow(List<Column> columns, Equality equality) {
    List<String> values = new ArrayList<>(equality.marks());
    columns.forEach(column -> values.add(hashable(column)));
    return values.isEmpty() ? "0" : of("", values);
  }
}

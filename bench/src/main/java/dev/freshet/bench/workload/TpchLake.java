package dev.freshet.bench.workload;

import static java.util.Objects.requireNonNull;

import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.Commit;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * TPC-H as Delta tables with their change feeds on, and money as decimal(15,2). Orders and their
 * lines lie in key order, 50,000 orders to a file.
 */
public final class TpchLake {
  public static final List<String> TABLES =
      TpchTable.getTables().stream().map(TpchTable::getTableName).toList();

  private static final long ORDERS_IN_A_FILE = 50_000;
  private static final Map<String, String> ORDER_KEYS =
      Map.of("orders", "o_orderkey", "lineitem", "l_orderkey");

  // A day apart, a copied order does not tie with its original under ORDER BY and LIMIT.
  private static final Map<String, String> A_DAY_LATER =
      Map.of(
          "orders",
          "o_orderdate + 1 as o_orderdate",
          "lineitem",
          """
          l_shipdate + 1 as l_shipdate, l_commitdate + 1 as l_commitdate,
          l_receiptdate + 1 as l_receiptdate""");

  private final Path folder;
  private final long orders;
  private long moved;

  private TpchLake(Path folder, long orders) {
    this.folder = folder;
    this.orders = orders;
  }

  /** Links the tables into the folder from the cache, where they are generated if need be. */
  public static TpchLake link(double scale, Path cache, Path folder) {
    Path generated =
        new Cache(cache)
            .get(
                "tpch-" + scale,
                lake -> TpchTable.getTables().forEach(table -> generate(table, scale, lake)));
    return new TpchLake(Trees.link(generated, folder), ordersAt(scale));
  }

  public long orders() {
    return orders;
  }

  /** Statements that show the tables' present files to a plain DuckDB. */
  public String views() {
    StringJoiner views = new StringJoiner(";");
    for (String name : TABLES) {
      views.add(
          "create or replace view %s as from read_parquet([%s])"
              .formatted(name, Sql.each(table(name).files(), file -> Sql.text(file.toString()))));
    }
    return views.toString();
  }

  /**
   * Deletes the oldest orders and adds as many newest, with their lines. The new ones are copies of
   * generated orders from the second quarter on, so at most three quarters can be moved in all.
   */
  public void moveOrders(long count) {
    long copied = orders / 4 + moved;
    if (copied + count > orders) {
      throw new IllegalArgumentException("more than three quarters of the orders would be moved");
    }
    moved += count;
    // Whole eights, so that it adds the same to every key.
    long shift = (orders - orders / 4 + 7) / 8 * 8;
    for (Map.Entry<String, String> keyed : ORDER_KEYS.entrySet()) {
      String name = keyed.getKey();
      String key = keyed.getValue();
      Sql copies =
          Sql.of(
                  """
                  select * replace ({key} + {shift} as {key}, {dates})
                  from (from {generated} where {key} > {after} and {key} <= {last}) order by all""")
              .with("key", key)
              .with("shift", String.valueOf(keyOf(shift)))
              .with("dates", requireNonNull(A_DAY_LATER.get(name)))
              .with("generated", table(name).relation(0));
      table(name)
          .commit(
              commit -> {
                commit.delete(key + " <= " + keyOf(moved));
                appendOrders(commit, copies, copied, copied + count);
              });
    }
  }

  /** Updates one customer and one part in a thousand, spread over all their keys. */
  public void reviseCustomersAndParts() {
    table("customer")
        .update(
            "c_nationkey = (c_nationkey + 1) % 25, c_acctbal = c_acctbal + 100,"
                + " c_mktsegment = if(c_mktsegment = 'BUILDING', 'MACHINERY', 'BUILDING')",
            "c_custkey % 1000 = 7");
    table("part")
        .update(
            "p_size = p_size % 50 + 1, p_brand = 'Brand#23', p_container = 'MED BOX',"
                + " p_type = 'ECONOMY ANODIZED STEEL', p_name = 'forest green ' || p_partkey",
            "p_partkey % 1000 = 7");
  }

  private TestTable table(String name) {
    return TestTable.at(folder.resolve(name));
  }

  private static long ordersAt(double scale) {
    return Math.round(1_500_000 * scale);
  }

  private static <E extends TpchEntity> void generate(TpchTable<E> table, double scale, Path lake) {
    String name = table.getTableName();
    int files =
        ORDER_KEYS.containsKey(name)
            ? (int) Math.ceil((double) ordersAt(scale) / ORDERS_IN_A_FILE)
            : 1;
    Path text = Trees.make(lake).resolve(name + ".tbl");
    String rows =
        "from read_csv(%s, delim = '|', header = false, auto_detect = false, columns = {%s})"
            .formatted(
                Sql.text(text.toString()),
                Sql.each(
                    table.getColumns(),
                    column -> column.getColumnName() + ": " + Sql.text(type(column))));
    TestTable.define(
            lake.resolve(name),
            Sql.each(table.getColumns(), column -> column.getColumnName() + " " + type(column)))
        .changeFeed(true)
        .create(
            commit -> {
              for (int file = 1; file <= files; file++) {
                write(table.getColumns(), table.createGenerator(scale, file, files), text);
                commit.append(rows);
              }
            });
    Trees.delete(text);
  }

  private static <E extends TpchEntity> void write(
      List<TpchColumn<E>> columns, Iterable<E> rows, Path file) {
    try (Writer writer = Files.newBufferedWriter(file)) {
      for (E row : rows) {
        StringJoiner line = new StringJoiner("|", "", "\n");
        columns.forEach(column -> line.add(text(column, row)));
        writer.write(line.toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The generator's own lines take several times as long to format. */
  private static <E extends TpchEntity> String text(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> Long.toString(column.getIdentifier(row));
      case INTEGER -> Integer.toString(column.getInteger(row));
      case DATE -> LocalDate.ofEpochDay(column.getDate(row)).toString();
      case DOUBLE -> BigDecimal.valueOf(Math.round(100 * column.getDouble(row)), 2).toString();
      case VARCHAR -> column.getString(row);
    };
  }

  /** Appends the rows of the orders that come after one place in key order, up to another. */
  private static void appendOrders(Commit commit, Sql rows, long after, long last) {
    for (long from = after; from < last; from += ORDERS_IN_A_FILE) {
      commit.append(
          rows.with("after", String.valueOf(keyOf(from)))
              .with("last", String.valueOf(keyOf(Math.min(from + ORDERS_IN_A_FILE, last))))
              .build());
    }
  }

  /** The key of the nth order. TPC-H uses the first 8 of every 32 keys. */
  private static long keyOf(long nth) {
    return nth / 8 * 32 + nth % 8;
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "bigint";
      case INTEGER -> "int";
      case DATE -> "date";
      case DOUBLE -> "decimal(15,2)";
      case VARCHAR -> "varchar";
    };
  }
}

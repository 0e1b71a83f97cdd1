package dev.freshet.bench.workload;

import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * The six raw tables of dbt Labs' jaffle-shop, shaped as its own seeds are: random UUIDs for keys,
 * 66 orders for each customer and one and a half items for each order. A row is a pure function of
 * its number. No customer has two orders on one day, so the project's {@code row_number()} has no
 * ties, and two engines must agree on it.
 */
public final class JaffleShop {
  /** The tables, which lie in the schema {@code raw}. */
  public static final List<String> TABLES =
      List.of(
          "raw_customers", "raw_orders", "raw_items", "raw_stores", "raw_products", "raw_supplies");

  private static final long ORDERS_AT_SCALE_1 = 2_000_000;
  private static final long ORDERS_PER_FILE = 250_000;
  private static final int ORDERS_PER_CUSTOMER = 66;
  private static final int DAYS = 365;

  /** A prime that is larger than any number of customers, so that stepping by it repeats none. */
  private static final long STRIDE = 1_000_000_007;

  private static final String ITEMS =
      """
      select n, place, md5_number_lower(concat('sku', n, ':', place)) % 10 as product
      from (select range as n, unnest(range(1 + (md5_number_lower('items' || n) % 2)::int)) as place
        from range({from}, {to}))""";

  private static final String ORDERS =
      """
      select md5('order' || n)::uuid, md5('customer' || customer)::uuid,
        timestamp '2024-09-01 07:00:00' + to_days((n // {per_day})::int)
          + to_seconds(n % {per_day} * 43200 // {per_day}),
        md5('store' || customer % 6)::uuid, subtotal, subtotal * 6 // 100, subtotal + subtotal * 6 // 100
      from (
        select n, sum(400 + 100 * product) as subtotal,
          (md5_number_lower('day' || n // {per_day}) + n % {per_day} * {stride}) % {customers} as customer
        from ({items}) group by n)
      order by n""";

  private final Cache cache;
  private final long orders;

  /** The tables of a scale, cached under a folder. Scale 1 is 2 million orders. */
  public JaffleShop(Path folder, double scale) {
    this.orders = Math.max(1000, Math.round(ORDERS_AT_SCALE_1 * scale));
    this.cache = new Cache(folder.toAbsolutePath().resolve("jaffle-shop-" + orders));
  }

  /** The number of orders before any are added. */
  public long orders() {
    return orders;
  }

  /** A new folder with a copy of the tables under {@code lake/raw}. */
  public Path copy() {
    Path folder = cache.folder().resolve("work").resolve(UUID.randomUUID().toString());
    Trees.link(cache.get("raw", this::write), Trees.make(folder.resolve("lake/raw")));
    return folder;
  }

  /** Commits the orders with these numbers, and then their items. */
  public void addOrders(Path raw, long from, long to) {
    String items = Sql.of(ITEMS).with("from", "" + from).with("to", "" + to).build();
    TestTable.at(raw.resolve("raw_orders"))
        .append(
            Sql.of(ORDERS)
                .with("items", items)
                .with("per_day", "" + orders / DAYS)
                .with("stride", "" + STRIDE)
                .with("customers", "" + customers())
                .build());
    TestTable.at(raw.resolve("raw_items"))
        .append(
            """
            select md5(concat('item', n, ':', place))::uuid, md5('order' || n)::uuid, 'SKU-' || product
            from (%s) order by n, place"""
                .formatted(items));
  }

  private long customers() {
    return orders / ORDERS_PER_CUSTOMER;
  }

  private void write(Path raw) {
    TestTable.create(raw.resolve("raw_customers"), "id varchar, name varchar")
        .append(
            "select md5('customer' || range)::uuid, 'Customer ' || range from range(%s)"
                .formatted(customers()));
    TestTable.create(
            raw.resolve("raw_stores"),
            "id varchar, name varchar, opened_at timestamp, tax_rate double")
        .append(
            """
            select md5('store' || range)::uuid, 'Store ' || range,
              timestamp '2020-01-01' + to_months(range::int), 0.06
            from range(6)""");
    TestTable.create(
            raw.resolve("raw_products"),
            "sku varchar, name varchar, type varchar, price int, description varchar")
        .append(
            """
            select 'SKU-' || range, 'Product ' || range, if(range < 5, 'beverage', 'jaffle'),
              400 + 100 * range, 'What product ' || range || ' is made of'
            from range(10)""");
    TestTable.create(
            raw.resolve("raw_supplies"),
            "id varchar, name varchar, cost int, perishable boolean, sku varchar")
        .append(
            """
            select 'SUP-' || range % 29, 'Supply ' || range % 29, 5 + range % 29 * 3, range % 29 > 7,
              'SKU-' || range % 10
            from range(65)""");
    TestTable.create(
        raw.resolve("raw_orders"),
        "id varchar, customer varchar, ordered_at timestamp, store_id varchar, subtotal int, tax_paid int, order_total int");
    TestTable.create(raw.resolve("raw_items"), "id varchar, order_id varchar, sku varchar");
    for (long from = 0; from < orders; from += ORDERS_PER_FILE) {
      addOrders(raw, from, Math.min(orders, from + ORDERS_PER_FILE));
    }
  }
}

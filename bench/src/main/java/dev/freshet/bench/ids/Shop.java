package dev.freshet.bench.ids;

import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiFunction;

/** Orders and customers, as many of each, with UUIDs for ids. A row follows from its number. */
final class Shop {
  private static final int FILES = 20;

  private final Path folder;
  private final long customers;
  private final TestTable orders;
  private long end;

  Shop(Path folder, long rows) {
    this.folder = folder;
    this.customers = rows;
    this.end = rows;
    create("customers", "customer_id varchar, name varchar, region varchar", Shop::customers);
    this.orders =
        create("orders", "order_id varchar, customer_id varchar, amount bigint", this::orders);
  }

  /** Writes the pipeline's file: revenue by a column of the customers. */
  Path view(String group) throws IOException {
    return Files.writeString(
        folder.resolve("revenue.yaml"),
        """
        name: revenue
        inputs:
          orders: {delta: orders}
          customers: {delta: customers}
        sql: |
          select %s, count(*) as orders, sum(amount) as revenue
          from orders join customers using (customer_id)
          group by all
        target: {delta: revenue}
        """
            .formatted(group));
  }

  void order(int count) {
    orders.append(orders(end, end + count));
    end += count;
  }

  private TestTable create(String name, String columns, BiFunction<Long, Long, String> rows) {
    return TestTable.define(folder.resolve(name), columns)
        .create(
            commit -> {
              for (int file = 0; file < FILES; file++) {
                commit.append(rows.apply(customers * file / FILES, customers * (file + 1) / FILES));
              }
            });
  }

  private static String customers(long from, long to) {
    return "select %s, 'customer ' || range, 'region ' || hash(range) %% 200 from range(%s, %s)"
        .formatted(id("c", "range"), from, to);
  }

  private String orders(long from, long to) {
    return "select %s, %s, hash(range, 1) %% 100000 from range(%s, %s)"
        .formatted(id("o", "range"), id("c", "hash(range, 2) % " + customers), from, to);
  }

  private static String id(String kind, String number) {
    return "md5('%s' || (%s))::uuid::varchar".formatted(kind, number);
  }
}

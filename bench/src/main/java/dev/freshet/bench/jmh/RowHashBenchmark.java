package dev.freshet.bench.jmh;

import dev.freshet.bench.workload.Customers;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.Sql;
import dev.freshet.strategies.RowHash;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Warmup;

/** The floor for {@link ExtractBenchmark}: a bare DuckDB query that hashes the extract's rows. */
@Warmup(iterations = 2)
@Measurement(iterations = 10)
public class RowHashBenchmark extends Suite {
  private final String query =
      "select max("
          + RowHash.of(Customers.COLUMNS)
          + ") from read_parquet("
          + Sql.text(WORKLOAD.customers(1).extract(2, "parquet").toString())
          + ")";

  @Benchmark
  public List<String> bareQuery() {
    return TestSql.rows(query);
  }
}

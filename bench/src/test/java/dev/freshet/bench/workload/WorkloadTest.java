package dev.freshet.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.RunReport;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void changeFilesAndVectorsTellTheSameStory(Change change) {
    Workload workload = Workload.in(folder, 0.001, 1);
    try (Freshet freshet = Freshet.open();
        Lake lake = workload.loaded(Layout.PLAIN, change, 2, 0)) {
      for (int run = 0; run < 2; run++) {
        lake.advance();
        RunReport report = freshet.run(lake.pipeline());
        assertThat(report.rowsInserted() + report.rowsUpdated()).isEqualTo(workload.rowsOf(change));
      }

      assertThat(freshet.verify(lake.pipeline()).matches()).isTrue();
      assertThat(TestTable.at(lake.target()).rows("count(*) - count(amount_usd)"))
          .containsExactly("0");
    }
  }

  @Test
  void aLoadChangesOneCustomerInAThousandAndAFifthOfThoseGoBack() {
    Customers customers = Workload.in(folder, 0.005, 1).customers(1);
    IntFunction<String> load =
        number -> "from " + Sql.text(customers.extract(number, "parquet").toString());
    String changed = "(" + load.apply(3) + " except " + load.apply(2) + ")";

    assertThat(TestSql.rows(changed)).hasSize(10);
    assertThat(customers.changedRows(3)).isEqualTo(10);
    assertThat(TestSql.rows(changed + " intersect " + load.apply(1))).hasSize(2);
  }
}

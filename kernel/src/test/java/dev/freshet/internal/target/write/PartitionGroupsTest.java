package dev.freshet.internal.target.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PartitionGroupsTest {
  @AutoClose
  private static final Database DATABASE =
      new Database(new Settings(500_000_000, 2, System.getProperty("java.io.tmpdir")));

  @Test
  void manyRowsOfFewPartitionsTakeOneCopy() {
    List<Row> copies = copies("select range % 1000 as p from range(500000)", Amount.BOUNDED);

    assertThat(copies).extracting(copy -> copy.number(1)).containsExactly(500_000L);
  }

  @Test
  void manyPartitionsAreSharedOutWhole() {
    List<Row> copies =
        copies("select nullif(range % 10000, 0) as p from range(30000)", Amount.BOUNDED);

    assertThat(copies).allMatch(copy -> copy.number(0) < 1000);
    assertThat(copies.stream().mapToLong(copy -> copy.number(0)).sum()).isEqualTo(10_000);
    assertThat(copies.stream().mapToLong(copy -> copy.number(1)).sum()).isEqualTo(30_000);
  }

  @Test
  void rowsOfAnyNumberAreHeldOnlyForManyMorePartitions() {
    assertThat(copies("select range as p from range(10000)", Amount.UNBOUNDED)).hasSize(1);
    assertThat(copies("select range as p from range(40000)", Amount.UNBOUNDED))
        .hasSizeGreaterThan(5);
  }

  @Test
  void aFaultOfTheRowsIsReportedWhereverItLies() {
    for (int faulty : List.of(0, 99_999)) {
      String query =
          "select if(range = %d, error('bad row'), range) as p from range(100000)"
              .formatted(faulty);

      assertThatThrownBy(() -> copies(query, Amount.BOUNDED)).hasMessageContaining("bad row");
    }
  }

  /** The partitions and the rows of each. */
  private static List<Row> copies(String query, Amount amount) {
    try (Session session = DATABASE.open()) {
      return PartitionGroups.write(
          session,
          query,
          "p",
          amount,
          rows -> session.rows("select count(distinct [p]), count(*) from (" + rows + ")"));
    }
  }
}

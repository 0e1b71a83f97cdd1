package dev.freshet.internal.target.locate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Analyses;
import org.junit.jupiter.api.Test;

class PositionsTest {
  @Test
  void blocksOfBitsGiveTheRowsThatSinglePositionsDo() {
    String rows =
        """
        (select distinct (file << 32) + row as _fr_row
         from (values (0::bigint), (2)) f(file),
           (select (hash(range) % 200000)::bigint from range(9000)
            union all select unnest([0, 7, 8, 65535, 65536, 2147483647])) r(row))""";
    Positions single = new Positions(3);
    Positions inBlocks = new Positions(3);
    long[] added = {0};

    try (Session session = Analyses.DATABASE.open()) {
      session.forEachLongs("from " + rows, row -> single.add(row[0]));
      session.forEach(
          "select %s, %s from %s group by 1".formatted(Positions.BLOCK, Positions.BITS, rows),
          block -> added[0] += inBlocks.add(block.number(0), (byte[]) block.get(1)));

      assertThat(added[0]).isEqualTo(session.count(rows));
    }
    assertThat(inBlocks.byPlace()).containsOnlyKeys(0, 2).isEqualTo(single.byPlace());
  }
}

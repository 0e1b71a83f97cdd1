package dev.freshet.internal.input.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Analyses;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignedRowsTest {
  /** The last has more rows than their hashes can be kept for. */
  @ParameterizedTest
  @CsvSource({"10, 0", "10, 3", "60000, 0", "60000, 3", "4200000, 3"})
  void rowsCancelAndAddUpHoweverManyThereAre(long rows, long equal) {
    try (Session session = Analyses.DATABASE.open()) {
      String signed =
          """
          (select range as v, 1 as _fr_count from range(%1$s)
           union all select range, -1 from range(%2$s)
           union all select 5 + range, 1 from range(%2$s))"""
              .formatted(rows, equal);
      Equality equality = Equality.ofBytes(List.of(new Field("v", "BIGINT")), false);

      SignedRows.Sum sum = SignedRows.materializeSum(session, signed, equality, List.of());

      String summed = sum.table();
      assertThat(sum.hasCopies()).isEqualTo(equal > 0);
      assertThat(session.count(summed)).isEqualTo(rows - equal);
      assertThat(session.count(summed + " where _fr_count = 2")).isEqualTo(equal);
      assertThat(session.count(summed + " where _fr_count = 1")).isEqualTo(rows - 2 * equal);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'ann' collate nocase          | 'ANN' collate nocase
          {a: ['é' collate noaccent]}   | {a: ['e' collate noaccent]}
          0::float                      | '-0.0'::float
          map {1: [0::double]}          | map {1: ['-0.0'::double]}
          interval 1 month              | interval 30 days
          [interval 24 hours]           | [interval 1 day]
          """)
  void valuesThatAreEqualButNotTheSameDoNotCancel(String one, String other) {
    try (Session session = Analyses.DATABASE.open()) {
      String rows =
          session.materialize(
              "from (values (%1$s, 2), (%2$s, -1), (%1$s, -1), (null, 1), (null, -1)) t(v, _fr_count)"
                  .formatted(one, other));
      List<Field> fields = session.describe(rows).subList(0, 1);

      String summed = session.materialize(SignedRows.sum(rows, fields, true));

      assertThat(session.rows("select v::varchar from " + summed + " order by _fr_count desc"))
          .isEqualTo(
              session.rows("select unnest([(%s)::varchar, (%s)::varchar])".formatted(one, other)));
      assertThat(session.describe(summed)).startsWith(fields.get(0));
      assertThat(session.number("select count(distinct v) from " + summed))
          .as("later SQL still takes them for equal")
          .isEqualTo(1);
    }
  }
}

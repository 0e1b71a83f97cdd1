package dev.freshet.internal.view.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.sql.Truncation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlainTruncationsTest {
  private static final Database DATABASE =
      new Database(new Settings(500_000_000, 2, System.getProperty("java.io.tmpdir")));
  private static final Session SESSION = DATABASE.open();

  /** Times around 1970, around the calendar's reform and the year 1, and 290,000 years off. */
  private static final String TIMES =
      SESSION.materialize(
          """
          select t, t::timestamp as plain, {'t': t::date} as s from (
            select make_timestamptz(middle + (hash(range) % width)::bigint - width // 2) as t
            from range(3000), (values
              (0, 4000), (0, 1e15::bigint), (-12219292800000000, 1e15::bigint),
              (-62135596800000000, 1e15::bigint), (9e18::bigint, 1e17::bigint), (-9e18::bigint, 1e17::bigint)
            ) spans(middle, width)
            union all from (values ('infinity'::timestamptz), ('-infinity'), (null)))""");

  @AfterAll
  static void close() {
    DATABASE.close();
  }

  @ParameterizedTest
  @EnumSource
  void everyUnitGivesWhatTheCalendarGives(Truncation.Unit unit) {
    Template written =
        template(
            "select date_trunc('%s', t), datetrunc('%<ss', \"X\".T) from _fr_use0 x"
                .formatted(unit));

    Template plain = new PlainTruncations(written).in(SESSION);

    assertThat(plain.sql().split("make_timestamptz", -1)).hasSize(3);
    assertThat(SESSION.describe(relation(plain))).isEqualTo(written.fields());
    assertThat(rows(plain)).isEqualTo(rows(written));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select date_trunc('day', plain) from _fr_use0 x",
        "select date_trunc('day', s.t) from _fr_use0 x",
        "select date_trunc('century', t) from _fr_use0 x",
        "select list_transform([plain], lambda t: date_trunc('day', t)) from _fr_use0 x",
        "select (select date_trunc('day', t) from (select plain as t)) from _fr_use0 x",
        "select date_trunc('day', t) from (select plain as t from _fr_use0) x",
        "select date_trunc('day', t) from _fr_use0 x(zoned, t)",
        "select date_trunc('day', x.t) from _fr_use0 x semi join _fr_use0 y on x.t = y.t",
        "select t from _fr_use0 x where date_trunc('day', t) = '1970-01-01'"
      })
  void whatMayBeAnythingElseStays(String sql) {
    assertThat(new PlainTruncations(template(sql)).in(SESSION).sql())
        .doesNotContain("make_timestamptz");
  }

  private static Template template(String sql) {
    List<Field> columns = SESSION.describe(TIMES);
    return new Template(
        sql,
        Map.of("_fr_use0", new ScanNode("source", columns, columns)),
        Map.of(),
        false,
        SESSION.describe("(" + sql.replace("_fr_use0", TIMES) + ")"));
  }

  private static String relation(Template template) {
    return template.over(name -> TIMES, sql -> sql);
  }

  private static List<Row> rows(Template template) {
    return SESSION.rows("select columns(*)::varchar from " + relation(template));
  }
}

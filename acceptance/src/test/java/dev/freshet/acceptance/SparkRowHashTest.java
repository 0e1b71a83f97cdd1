package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bench.peers.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The Spark SQL on the row hash's page gives the hashes that Freshet stores. */
class SparkRowHashTest extends WithSpark {
  @Test
  void theDocumentedSqlReproducesTheHash() throws IOException {
    defineSource(
            """
            active boolean, balance decimal(12,2), born date, name varchar, photo blob, score double,
            seen timestamptz, spot struct(x int, y int), tags varchar[], weights map(varchar, int)""")
        .create(
            commit ->
                commit.append(
                    """
            (true, 100.50, '1990-01-02', 'Zoë 😀', '\\x00\\xFF', 0.1, '2024-01-01 00:00:00.123456', {x: 1, y: -2}, ['b', 'a'], map {'é': 1, 'bb': 2, 'a': 3}),
            (false, -0.05, '1000-01-01', '', '', 'nan'::double, '1969-12-31 23:59:59.5', {x: null, y: null}, [null, ''], map {'a': null}),
            (null, 100, null, ';a=1', null, '-0.0'::double, null, null, [], map {}),
            (null, 0, null, null, null, '-inf'::double, null, null, null, null),
            (null, null, null, null, null, null, null, null, null, null)"""));
    run(copy().strategy("insert-only").key());
    Matcher documented =
        Pattern.compile("(?s)```sql\n(.*?)```")
            .matcher(Files.readString(Checkout.root().resolve("docs/row-hash.md")));
    assertThat(documented.find()).isTrue();

    assertThat(sparkRows("with t as (select * from $source) " + documented.group(1)))
        .hasSize(5)
        .isEqualTo(target.rows("_row_hash"));
  }
}

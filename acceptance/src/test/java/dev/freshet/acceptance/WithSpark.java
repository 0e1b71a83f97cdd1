package dev.freshet.acceptance;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bench.peers.Spark;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Tests in which real Spark writes or reads. They share one Spark process. */
@Tag("slow")
abstract class WithSpark extends SourceAndTarget {
  /** Runs statements, in which {@code $source} and {@code $target} name the tables. */
  void spark(String... statements) {
    Stream.of(statements).forEach(this::sparkRows);
  }

  List<String> sparkRows(String query) {
    return Spark.shared()
        .rows(
            query
                .replace("$source", Spark.table(source.path()))
                .replace("$target", Spark.table(target.path())));
  }

  /** Spark reads the same rows, and some, from both tables. */
  void assertSparkSeesEqualTables() {
    assertSparkSeesEqualTables("*");
  }

  void assertSparkSeesEqualTables(String columns) {
    List<String> both =
        sparkRows(
            "select 's', %1$s from $source union all select 't', %1$s from $target"
                .formatted(columns));
    Map<Character, List<String>> rows =
        both.stream()
            .collect(
                groupingBy(
                    row -> row.charAt(0),
                    Collectors.mapping(row -> row.substring(2), Collectors.toList())));
    assertThat(rows.get('t')).isNotEmpty().isEqualTo(rows.get('s'));
  }
}

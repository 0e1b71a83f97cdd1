package dev.freshet.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.internal.duck.Row;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Fails when a new DuckDB has a function that the lists do not account for. */
class FunctionsTest {
  private static final List<Row> CATALOG =
      Analyses.SESSION.rows(
          "select distinct function_name, function_type, stability, macro_definition from duckdb_functions() where not starts_with(function_name, '_fr_')");

  @Test
  void knowsEveryAggregate() {
    assertThat(names(row -> row.text(1).equals("aggregate") || calls(row, Functions::isAggregate)))
        .isNotEmpty()
        .allMatch(Functions::isAggregate);
  }

  @Test
  void knowsEveryFunctionThatIsNotRepeatable() {
    Predicate<String> known =
        name ->
            Stream.of(Functions.PER_RUN, Functions.RANDOM, Functions.FORBIDDEN)
                .anyMatch(names -> names.contains(name));
    assertThat(
            names(
                row ->
                    (row.text(1).equals("scalar") && !"CONSISTENT".equals(row.get(2)))
                        || calls(row, known)))
        .isNotEmpty()
        .allMatch(known.or(Functions.RAISING::contains));
  }

  @Test
  void knowsEveryMacroThatUnnestsRaisesOrReadsATable() {
    assertThat(names(row -> calls(row, Functions.UNNESTING::contains)))
        .isNotEmpty()
        .isSubsetOf(Functions.UNNESTING);
    assertThat(names(row -> calls(row, "error"::equals) && !Functions.isAggregate(row.text(0))))
        .isNotEmpty()
        .isSubsetOf(Functions.RAISING);
    assertThat(
            names(
                row ->
                    calls(row, name -> name.startsWith("duckdb_") || name.startsWith("pragma_"))))
        .isNotEmpty()
        .isSubsetOf(Functions.FORBIDDEN);
  }

  private static boolean calls(Row function, Predicate<String> names) {
    return function.text(1).equals("macro")
        && Pattern.compile("(\\w+)\"?\\(|current_timestamp")
            .matcher(function.text(3))
            .results()
            .anyMatch(call -> names.test(call.group(1) == null ? call.group() : call.group(1)));
  }

  private static List<String> names(Predicate<Row> which) {
    return CATALOG.stream().filter(which).map(row -> row.text(0)).toList();
  }
}

package dev.freshet.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The texts and answers that come with the generator. */
public final class TpchQueries {
  /** The scale that the answers are for. */
  public static final double ANSWERED_SCALE = 0.01;

  public static final int COUNT = 22;

  private TpchQueries() {}

  /** As published, except that query 15, a view and a SELECT, has its view as a WITH clause. */
  public static String sql(int number) {
    return resource("q" + number + ".sql")
        .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)");
  }

  /** The cells of each row, in the query's order. Averages and quotients are rounded. */
  public static List<List<String>> answer(int number) {
    return resource("q" + number + ".result")
        .lines()
        .filter(line -> !line.startsWith("--"))
        .map(line -> List.of(line.split("\\|")))
        .toList();
  }

  private static String resource(String name) {
    try (InputStream stream =
        requireNonNull(TpchTable.class.getResourceAsStream("queries/" + name))) {
      return new String(stream.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

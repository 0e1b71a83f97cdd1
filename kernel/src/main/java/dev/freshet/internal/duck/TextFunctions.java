package dev.freshet.internal.duck;

import java.sql.SQLException;
import java.util.function.Function;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Makes Java functions from text to text callable in SQL. */
public final class TextFunctions {
  private TextFunctions() {}

  /** Registers the function for all sessions of the database. A null gives a null. */
  public static void register(
      Session session, String name, Function<String, @Nullable String> function) {
    try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
      builder
          .withName(name)
          .withParameter(String.class)
          .withReturnType(String.class)
          .withVectorizedFunction((input, output) -> apply(function, input, output))
          .register(session.connection());
    } catch (SQLException e) {
      throw Failures.translate(e);
    }
  }

  private static void apply(
      Function<String, @Nullable String> function,
      DuckDBDataChunkReader input,
      DuckDBWritableVector output) {
    DuckDBReadableVector texts = input.vector(0);
    @Nullable String[] results = new String[(int) input.rowCount()];
    for (int row = 0; row < results.length; row++) {
      if (!texts.isNull(row)) {
        results[row] = function.apply(texts.getString(row));
      }
    }
    output.setStrings(0, results);
  }
}

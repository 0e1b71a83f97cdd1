package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.Rows;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

final class QueryCommand extends TableCommand {
  private final Supplier<Optional<String>> query =
      usage.optionalArgument("SQL", String.class, "One SELECT. Default: select * from t.");

  private final Supplier<Optional<Long>> version =
      usage.option("--version", "V", Long.class, "Read this version. Default: the latest.");

  private final Supplier<Map<String, String>> others =
      usage.pairs(
          "--table", "NAME=TABLE", "A further table for the SQL to read by this name. Repeatable.");

  QueryCommand(Root root) {
    super(root, "Run SQL over a table, which is named t.");
  }

  @Override
  Rows rows(Freshet freshet, Printer printer) {
    String sql = query.get().orElse(ALL_ROWS);
    if (others.get().isEmpty()) {
      return version
          .get()
          .map(number -> freshet.query(table.get(), sql, number))
          .orElseGet(() -> freshet.query(table.get(), sql));
    }
    if (version.get().isPresent()) {
      throw Arguments.misuse(
          "--version is for one table, and --table adds more.", "Leave one out.");
    }
    Map<String, String> tables = new LinkedHashMap<>(others.get());
    if (tables.put("t", table.get()) != null) {
      throw Arguments.misuse("t is the name of the first table.", "Give --table another name.");
    }
    return freshet.query(tables, sql);
  }
}

package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.Rows;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "query", description = "Run SQL over a table, which is named t.")
final class QueryCommand extends TableCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "SQL",
      description = "One SELECT. Default: select * from t.")
  String sql = "select * from t";

  @Option(
      names = "--version",
      paramLabel = "V",
      description = "Read this version. Default: the latest.")
  @Nullable Long version;

  @Override
  Rows rows(Freshet freshet) {
    return version == null ? freshet.query(table, sql) : freshet.query(table, sql, version);
  }
}

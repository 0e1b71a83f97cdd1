package com.example.softdelete;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Guard;
import dev.freshet.spi.Load;
import dev.freshet.spi.Option;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Request;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import dev.freshet.spi.Strategy;
import java.util.List;
import java.util.stream.Stream;

/** Keeps one row for each key. A row that the source deletes stays, with the time when it went. */
public final class SoftDelete implements Strategy {
  private static final Option<String> COLUMN =
      Option.text("column", "The column that holds the time of the delete.").orElse("_deleted_at");

  @Override
  public String name() {
    return "soft-delete";
  }

  @Override
  public String description() {
    return "Keeps one row for each key, and marks a deleted row with the time when it went.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(COLUMN);
  }

  @Override
  public Binding bind(Request request) {
    String column = request.option(COLUMN).orElseThrow();
    if (request.key().isEmpty()) {
      throw invalid(request, "has no key.", "Set 'key' to the columns that identify a row.");
    }
    if (request.output().stream().anyMatch(found -> found.name().equalsIgnoreCase(column))) {
      throw invalid(
          request, "already has a column '" + column + "'.", "Set options.column to another name.");
    }
    return new Bound(request, new Column(column, ColumnType.Primitive.TIMESTAMP));
  }

  private static FreshetException invalid(Request request, String problem, String remedy) {
    return new FreshetException(
        ErrorCode.INVALID_PIPELINE, "pipeline '" + request.pipeline() + "' " + problem, remedy);
  }

  private record Bound(Request request, Column deletedAt) implements Binding {
    @Override
    public Contract contract() {
      return Contract.of(Feed.SUMMED, withMark(request.output()))
          .withUnit(request.key())
          .with(Contract.Trait.KEEPS_HISTORY);
    }

    @Override
    public Plan plan(Load load) {
      String rows = load.materialize("select * from " + load.rows());
      Stored target = load.target();
      // Only a whole load says anything about the keys that it does not mention.
      String stored =
          load.kind() == Load.Kind.WHOLE
              ? target.all()
              : target.read(
                  target.find(
                      sql("(select distinct {key} from {rows})").with("rows", rows).build()));
      String wanted =
          sql("""
          (select {output}, null::timestamptz as {mark} from {rows} where _fr_count > 0
           union all
           select {output}, coalesce({mark}, {now}::timestamptz)
           from {stored} _fr_old anti join {rows} _fr_new on {same_key} and _fr_new._fr_count > 0)""")
              .with("rows", rows)
              .with("stored", stored)
              .with("now", Sql.text(load.time().toString()))
              .build();
      String duplicates =
          sql("""
          select {key} from (
            select {key}, _fr_count from {rows}
            union all select {key}, 1 from {stored} where {mark} is null and {adds_to_stored})
          group by all having sum(_fr_count) > 1""")
              .with("rows", rows)
              .with("stored", stored)
              .with("adds_to_stored", String.valueOf(load.kind() == Load.Kind.CHANGES))
              .build();
      return Plan.of(load.difference(stored, wanted, withMark(request.compared())))
          .guardedBy(
              new Guard(
                  ErrorCode.DUPLICATE_KEY,
                  duplicates,
                  "keys with more than one row",
                  "Add a column to 'key'."));
    }

    @Override
    public Audit audit(Load whole) {
      String live =
          sql("select * from {stored} _fr_old where {mark} is null and ({whole} or exists (from {rows} _fr_new where {same_key}))")
              .with("stored", whole.target().all())
              .with("rows", whole.rows())
              .with("whole", String.valueOf(whole.kind() == Load.Kind.WHOLE))
              .build();
      return Audit.comparing("select * from " + whole.rows(), live)
          .leavingUnchecked("Deleted rows cannot be checked against the source.");
    }

    private List<Column> withMark(List<Column> columns) {
      return Stream.concat(columns.stream(), Stream.of(deletedAt)).toList();
    }

    private Sql sql(String template) {
      return Sql.of(template)
          .with("key", Sql.names(request.key()))
          .with("same_key", Sql.same("_fr_old", "_fr_new", request.key()))
          .with("output", Sql.names(request.output()))
          .with("mark", deletedAt.quoted());
    }
  }
}

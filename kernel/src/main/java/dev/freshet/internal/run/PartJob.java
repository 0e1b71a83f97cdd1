package dev.freshet.internal.run;

import dev.freshet.RunReport;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.plan.OutputRows;
import dev.freshet.internal.plan.Program;
import dev.freshet.internal.progress.Position;
import dev.freshet.internal.scan.Bounds;
import dev.freshet.internal.scan.Scope;
import dev.freshet.internal.sql.Query;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Recomputes the units that have a row meeting a condition, in the source or in the target, at the
 * recorded versions.
 */
record PartJob(String where) implements Job {
  @Override
  public Optional<Batch> prepare(Attempt attempt) {
    Run run = attempt.run();
    Session session = run.session();
    List<Column> stored = attempt.target().orElseThrow().schema().columns();
    Scope outside =
        Scope.of(
            stored,
            "not coalesce("
                + Query.requireExpression(session, where, "--where")
                + "::boolean, false)",
            Bounds.ANY);
    Batch whole =
        run.pipeline().source().table().isPresent()
            ? DeltaSource.of(attempt, outside).whole()
            : new ExtractJob(outside).prepare(attempt).orElseThrow();
    run.report().setMode(RunReport.Mode.RESYNC);
    if (whole.setup().isEmpty()) {
      return Optional.empty();
    }
    Setup setup = whole.setup().get();
    Program program = setup.program();
    OutputRows rows = whole.rows().orElseThrow();
    Scope part =
        Scope.of(
            program.request().output(), program.request().condition(where, "--where"), Bounds.ANY);
    if (!program.unit().isEmpty()) {
      if (!program.request().output().containsAll(program.unit())) {
        throw new FreshetException(
            ErrorCode.REBUILD_REFUSED,
            "the strategy of " + run.pipeline() + " cannot rebuild a part.",
            "Rebuild without --where.");
      }
      String targetRows = new Tables(attempt, setup, rows).target().all();
      String units =
          session.materialize(
              "select %1$s from %2$s union select %1$s from %3$s"
                  .formatted(
                      Sql.names(program.unit()),
                      part.filter(rows.relation()),
                      part.filter(targetRows)));
      part = Scope.matching(session, units, program.unit());
    }
    // A Delta source was read where it stood, while an extract is a new load.
    Position position =
        run.pipeline().source().table().isPresent() ? attempt.position() : whole.position();
    return Optional.of(
        Batch.of(
            position,
            setup,
            new OutputRows(
                rows.kind(),
                part.filter(rows.relation()),
                rows.newest(),
                part,
                OptionalLong.empty())));
  }
}

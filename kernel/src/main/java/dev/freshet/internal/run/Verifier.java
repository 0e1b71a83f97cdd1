package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Verification;
import dev.freshet.internal.changes.SignedRows;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.plan.Difference;
import dev.freshet.internal.plan.PlannedLoad;
import dev.freshet.internal.plan.Program;
import dev.freshet.internal.scan.Scope;
import dev.freshet.spi.Audit;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares a target with a full recompute at the recorded versions. It reads no changes and no key
 * index, and bounds no lookup by them.
 */
public final class Verifier {
  /** What a comparison found. */
  public record Findings(
      String pipeline,
      long expectedRows,
      long missingRows,
      long extraRows,
      List<String> missingSample,
      List<String> extraSample,
      List<String> brokenRules,
      List<Interval> differingIntervals,
      List<String> unchecked)
      implements Verification {}

  private final Engine engine;

  public Verifier(Engine engine) {
    this.engine = engine;
  }

  public Findings verify(Pipeline pipeline) {
    return verify(
        pipeline,
        pipeline.source().table().isPresent()
            ? attempt -> Optional.of(DeltaSource.of(attempt, Scope.ALL).whole())
            : new ExtractJob(Scope.ALL));
  }

  /** Compares one interval with the source as it is now. */
  public Findings verify(Pipeline pipeline, Interval interval) {
    return verify(pipeline, new ChunkJob(interval, List.of()));
  }

  private Findings verify(Pipeline pipeline, Job job) {
    try (Run run =
        new Run(
            engine,
            pipeline,
            RunOptions.defaults(),
            Intent.VERIFY,
            false,
            new Report(pipeline.name()))) {
      Attempt attempt = new Attempt(run);
      Batch batch = job.prepare(attempt).orElseThrow();
      if (batch.rows().isEmpty()) {
        return new Findings(
            pipeline.name(), 0, 0, 0, List.of(), List.of(), List.of(), List.of(), List.of());
      }
      run.begin("verify");
      Setup setup = batch.setup().orElseThrow();
      return compare(run, attempt, setup, new Tables(attempt, setup, batch.rows().get()).load());
    } catch (RuntimeException e) {
      throw Faults.coded(pipeline, e);
    }
  }

  private static Findings compare(Run run, Attempt attempt, Setup setup, PlannedLoad load) {
    Session session = run.session();
    Program program = setup.program();
    Audit audit = program.binding().audit(load);
    List<Column> compared = program.request().compared();
    List<Column> loose = Difference.loose(compared, program.query().approximateColumns());
    List<Column> exact = compared.stream().filter(column -> !loose.contains(column)).toList();
    String names = Sql.names(compared);
    String expected = session.materialize("select " + names + " from (" + audit.expected() + ")");
    String net =
        SignedRows.materializeSum(
            session,
            "(select *, 1 as _fr_count from %s union all select %s, -1 from (%s))"
                .formatted(expected, names, audit.actual()),
            session.count(expected),
            SignedRows.quoted(compared),
            List.of());
    String missing = SignedRows.side(net, compared, 1, false);
    String extra = SignedRows.side(net, compared, -1, false);
    String lacking = session.materialize(unmatched(missing, extra, exact, loose));
    String surplus = session.materialize(unmatched(extra, missing, exact, loose));
    if (load.kind() == Load.Kind.PART && session.count(surplus) > 0) {
      surplus = session.materialize("from " + surplus + " limit 0");
    }
    return new Findings(
        run.pipeline().name(),
        session.count(expected),
        session.count(lacking),
        session.count(surplus),
        PlannedLoad.sample(session, lacking),
        PlannedLoad.sample(session, surplus),
        audit.rules().stream().flatMap(rule -> load.offence(rule).stream()).toList(),
        List.of(),
        Stream.concat(audit.unchecked().stream(), caveats(attempt, program).stream()).toList());
  }

  /** Of rows that have no equal on the other side, those that have no near equal either. */
  private static String unmatched(
      String rows, String others, List<Column> exact, List<Column> loose) {
    if (loose.isEmpty()) {
      return "from " + rows;
    }
    String numbered =
        "(select *, row_number() over (%s order by %s) as _fr_copy from "
            .formatted(exact.isEmpty() ? "" : "partition by " + Sql.names(exact), Sql.names(loose));
    return "select * exclude (_fr_copy) from %s%s) a anti join %s%s) b on %s and a._fr_copy = b._fr_copy and %s"
        .formatted(
            numbered,
            rows,
            numbered,
            others,
            Sql.same("a", "b", exact),
            Difference.close("a", "b", loose));
  }

  private static List<String> caveats(Attempt attempt, Program program) {
    Pipeline pipeline = program.pipeline();
    List<String> caveats = new ArrayList<>();
    if (pipeline.source().extract().isPresent() && pipeline.intervals().isEmpty()) {
      caveats.add(
          "An extract has no versions, so the target was compared with the source as it is now.");
    }
    if (pipeline.source().isPartial()) {
      caveats.add("Rows that this partial extract lacks were not checked.");
    }
    pipeline
        .lookups()
        .forEach(
            (name, lookup) -> {
              if (!lookup.restates() || program.contract().has(Contract.Trait.CANNOT_RESYNC)) {
                caveats.add(
                    "Rows are not restated when '"
                        + name
                        + "' is revised, so those computed before a revision show as differences.");
              }
            });
    if (!pipeline.ignoreColumns().isEmpty()) {
      caveats.add(
          "The ignored columns were not compared: "
              + String.join(", ", pipeline.ignoreColumns())
              + ".");
    }
    if (attempt
        .progress()
        .filter(progress -> !progress.fingerprint().equals(program.fingerprint()))
        .isPresent()) {
      caveats.add(
          "The pipeline has changed since its last run, and the target was compared with the changed one.");
    }
    return caveats;
  }
}

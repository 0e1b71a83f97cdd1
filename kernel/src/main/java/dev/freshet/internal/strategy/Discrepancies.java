package dev.freshet.internal.strategy;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Samples;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.changes.SignedRows;
import dev.freshet.internal.view.prune.Influence;
import dev.freshet.spi.Audit;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The target beside a full recompute. The comparisons of shards add up.
 *
 * @param uncompared the rows of earlier loads that a log keeps, and that nothing can be held
 *     against
 */
public record Discrepancies(
    long expected,
    long missing,
    long extra,
    long uncompared,
    List<String> missingSample,
    List<String> extraSample,
    List<String> brokenRules,
    List<String> unchecked)
    implements Serializable {
  public static final Discrepancies NOTHING =
      new Discrepancies(0, 0, 0, 0, List.of(), List.of(), List.of(), List.of());

  private static final int MOST_SHOWN = 10;

  static Discrepancies of(PlannedLoad load) {
    Audit audit = load.program().binding().audit(load);
    List<Column> compared = restated(load.program());
    FloatSums sums = FloatSums.of(load.session(), load.program(), compared);
    // Aggregated floats seldom come out the same to the last bit, so a checksum would be wasted.
    Optional<Discrepancies> agreed =
        sums.loose().isEmpty() ? byChecksum(load, audit, compared) : Optional.empty();
    Discrepancies rows = agreed.orElseGet(() -> rowByRow(load, audit, compared, sums));
    List<String> broken =
        audit.rules().stream().flatMap(rule -> load.offence(rule).stream()).toList();
    boolean keepsEarlierLoads =
        load.program().contract().has(Contract.Trait.CANNOT_RESYNC) && !audit.unchecked().isEmpty();
    long uncompared =
        keepsEarlierLoads
            ? load.count(load.target().all()) - (rows.expected - rows.missing + rows.extra)
            : 0;
    return new Discrepancies(
        rows.expected,
        rows.missing,
        rows.extra,
        uncompared,
        rows.missingSample,
        rows.extraSample,
        broken,
        audit.unchecked());
  }

  /**
   * Empty unless the sums of the rows' digests agree. They mostly do, and need no row to be held.
   */
  private static Optional<Discrepancies> byChecksum(
      PlannedLoad load, Audit audit, List<Column> compared) {
    Row sums =
        load.session()
            .rows(
                Sql.of(
                        """
        select count(*) filter (_fr_sign = 1), (
            sum(_fr_sign * (_fr_digest >> 64)::hugeint) <> 0
            or sum(_fr_sign * (_fr_digest & 18446744073709551615)::hugeint) <> 0)::bigint
        from (
          select _fr_sign, {digest} as _fr_digest
          from (select {names}, 1 as _fr_sign from ({expected}) union all select {names}, -1 from ({actual})))""")
                    .with("digest", Digests.ofRow(compared, load.program().equality(compared)))
                    .with("names", Sql.names(compared))
                    .with("expected", audit.expected())
                    .with("actual", audit.actual())
                    .build())
            .get(0);
    return Long.valueOf(0).equals(sums.get(1))
        ? Optional.of(
            new Discrepancies(sums.number(0), 0, 0, 0, List.of(), List.of(), List.of(), List.of()))
        : Optional.empty();
  }

  private static Discrepancies rowByRow(
      PlannedLoad load, Audit audit, List<Column> compared, FloatSums sums) {
    Session session = load.session();

    String names = Sql.names(compared);
    String expected = session.materialize("select " + names + " from (" + audit.expected() + ")");
    long expectedRows = session.count(expected);
    String net =
        SignedRows.materializeSum(
                session,
                "(select *, 1 as _fr_count from %s union all select %s, -1 from (%s))"
                    .formatted(expected, names, audit.actual()),
                load.program().equality(compared),
                List.of())
            .table();
    FloatSums.Differences found =
        sums.unexplained(
            new FloatSums.Differences(
                SignedRows.side(net, compared, 1, false),
                SignedRows.side(net, compared, -1, false)),
            audit.expected(),
            expected);
    String lacking = session.materialize("from " + found.missing());
    // A partial extract says nothing of the rows that it lacks.
    String surplus =
        session.materialize(
            "from " + found.extra() + (load.kind() == Load.Kind.PART ? " limit 0" : ""));
    return new Discrepancies(
        expectedRows,
        session.count(lacking),
        session.count(surplus),
        0,
        Samples.of(session, lacking),
        Samples.of(session, surplus),
        List.of(),
        List.of());
  }

  public Discrepancies plus(Discrepancies more) {
    return new Discrepancies(
        expected + more.expected,
        missing + more.missing,
        extra + more.extra,
        uncompared + more.uncompared,
        some(missingSample, more.missingSample),
        some(extraSample, more.extraSample),
        some(brokenRules, more.brokenRules),
        some(unchecked, more.unchecked));
  }

  /** The compared columns, less those that a lookup which is not restated may have left behind. */
  private static List<Column> restated(Program program) {
    List<Column> all = program.request().compared();
    List<Column> exact =
        all.stream()
            .filter(
                column ->
                    program.pipeline().lookups().entrySet().stream()
                        .noneMatch(
                            lookup ->
                                !lookup.getValue().restates()
                                    && new Influence(program.query(), lookup.getKey())
                                        .reachesColumn(column.name())))
            .toList();
    return exact.isEmpty() ? all : exact;
  }

  private static List<String> some(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().limit(MOST_SHOWN).toList();
  }
}

package dev.freshet.internal.strategy;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Samples;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.spi.Column;
import dev.freshet.spi.Edit;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Guard;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Request;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The engine's side of {@link Load}.
 *
 * @param onUpsert hears of an upsert before its search
 */
record PlannedLoad(
    Session session,
    Program program,
    OutputChange given,
    boolean isRebuild,
    boolean acceptsChange,
    StoredRows target,
    Map<String, StoredRows> states,
    Consumer<Upsert> onUpsert)
    implements Load {
  @Override
  public Kind kind() {
    return given.kind();
  }

  @Override
  public String rows() {
    return given.relation();
  }

  @Override
  public long id() {
    return given.newest().id();
  }

  @Override
  public Instant time() {
    return given.newest().time();
  }

  @Override
  public StoredRows state(String name) {
    StoredRows state = states.get(name);
    if (state == null) {
      throw new FreshetException(
          ErrorCode.PLUGIN_INVALID,
          "the strategy '"
              + program.pipeline().strategy()
              + "' uses the state '"
              + name
              + "', which its contract does not declare.",
          "Report this to the strategy's author.");
    }
    return state;
  }

  @Override
  public String materialize(String query) {
    return session.materialize(query);
  }

  @Override
  public long count(String relation) {
    return session.count(relation);
  }

  @Override
  public Edit difference(String stored, String wanted, List<Column> compared) {
    Difference difference =
        Difference.of(session, stored, wanted, Digests.ofRow(compared, program.equality(compared)));
    return Edit.none().removing(difference.surplus()).adding(difference.lacking());
  }

  @Override
  public Optional<Edit> upsert(String deleteWhen, boolean mayOnlyRemove) {
    List<Column> unit = target.unit();
    Map<String, String> expressions = program.contract().unit();
    if (kind() != Kind.CHANGES
        || unit.isEmpty()
        || !unit.stream().allMatch(column -> column.quoted().equals(expressions.get(column.name())))
        || !program.request().output().containsAll(unit)) {
      return Optional.empty();
    }
    String rows = given.unstamped();
    Upsert upsert =
        new Upsert(
            session,
            rows,
            session.count(rows),
            // Only the view's own output is shared.
            session.isShared(rows) ? program.request().output() : List.of(),
            deleteWhen,
            mayOnlyRemove,
            new CompletableFuture<>());
    onUpsert.accept(upsert);
    return target.upsert(upsert);
  }

  /** The strategy's plan, once its guards have passed. */
  public Plan plan() {
    Plan plan = program.binding().plan(this);
    for (Guard guard : plan.guards()) {
      offence(guard)
          .ifPresent(
              problem -> {
                throw new FreshetException(
                    guard.code(),
                    program.pipeline() + " has " + problem,
                    "Nothing was written. " + guard.remedy());
              });
    }
    return plan;
  }

  /** How many break a rule, with up to ten of them. */
  public Optional<String> offence(Guard guard) {
    if (session.rows("select 1 from (" + guard.offenders() + ") limit 1").isEmpty()) {
      return Optional.empty();
    }
    String offenders = session.materialize(guard.offenders());
    long version = given.newest().version();
    String where =
        program.request().origin() == Request.Origin.DELTA ? " in source version " + version : "";
    return Optional.of(
        counted(session.count(offenders), guard.problem())
            + where
            + ":\n  "
            + String.join("\n  ", Samples.of(session, offenders)));
  }

  /** A guard's problem starts with a plural noun. */
  private static String counted(long offenders, String problem) {
    return offenders + " " + (offenders == 1 ? problem.replaceFirst("^(\\w+)s\\b", "$1") : problem);
  }
}

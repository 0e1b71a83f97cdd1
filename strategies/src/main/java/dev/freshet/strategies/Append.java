package dev.freshet.strategies;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Option;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Request;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Strategy;
import java.util.List;

/** Adds each new source row; with an extract, every row of every load. */
public final class Append implements Strategy {
  private static final Option<OnSourceDelete> ON_SOURCE_DELETE =
      OnSourceDelete.option("What to do when a Delta source deletes or updates a row.")
          .orElse(OnSourceDelete.FAIL);

  @Override
  public String name() {
    return "append";
  }

  @Override
  public String description() {
    return "Adds each new source row; with an extract, every row of every load.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(ON_SOURCE_DELETE);
  }

  @Override
  public Binding bind(Request request) {
    Requests.refuseIntervals(request, name());
    OnSourceDelete policy = request.option(ON_SOURCE_DELETE).orElseThrow();
    if (request.origin() == Request.Origin.DELTA) {
      return new Bound(request, policy);
    }
    if (policy == OnSourceDelete.APPLY) {
      throw Requests.invalid(
          request,
          "applies deletes, and append keeps every row of every extract",
          "Use replace to mirror the extract, or remove options.on_source_delete.");
    }
    return new Bound(request, OnSourceDelete.IGNORE);
  }

  private record Bound(Request request, OnSourceDelete policy) implements Binding {
    @Override
    public Contract contract() {
      Contract contract =
          Contract.of(
                  policy == OnSourceDelete.APPLY ? Feed.SUMMED : Feed.PER_COMMIT, request.output())
              .with(Trait.CANNOT_RESYNC);
      if (policy == OnSourceDelete.APPLY) {
        return contract.withUnit(request.compared());
      }
      contract = contract.with(Trait.ADDS_ONLY).with(Trait.COPIES_DISTINCT_UNITS);
      return policy == OnSourceDelete.IGNORE ? contract.with(Trait.KEEPS_HISTORY) : contract;
    }

    @Override
    public Plan plan(Load load) {
      if (load.kind() == Load.Kind.CHANGES) {
        return changes(load);
      }
      if (!load.isRebuild() || load.target().isEmpty()) {
        return Plan.of(Edit.none().adding(Relations.query(load.rows())));
      }
      Edit edit = load.difference(load.target().all(), load.rows(), request.compared());
      if (policy != OnSourceDelete.IGNORE) {
        return Plan.of(edit);
      }
      if (load.acceptsChange()) {
        return Plan.of(edit.additions().map(Edit.none()::adding).orElse(Edit.none()));
      }
      return Plan.of(edit)
          .guardedBy(
              Guards.nothingErased(
                  Relations.removedBy(edit, load.target().all()), Requests.identity(request)));
    }

    private Plan changes(Load load) {
      Edit added = Mirror.adding(load);
      String removed = Relations.where(load.rows(), "_fr_count < 0");
      return switch (policy) {
        case IGNORE -> Plan.of(added);
        case FAIL ->
            Plan.of(added).guardedBy(Guards.nothingRemoved(removed, Requests.identity(request)));
        case APPLY -> Plan.of(added.removing(Mirror.retracted(load, request.compared())));
      };
    }

    @Override
    public Audit audit(Load whole) {
      if (policy != OnSourceDelete.IGNORE) {
        return Binding.super.audit(whole);
      }
      String shared =
          Sql.of(
                  "select {names} from (select {terms} from {stored} intersect all select {terms} from {rows})")
              .with("names", Sql.names(request.compared()))
              .with("terms", Bytes.of(request.compared()))
              .with("stored", whole.target().all())
              .with("rows", whole.rows())
              .build();
      return Audit.comparing(Relations.query(whole.rows()), shared)
          .leavingUnchecked("Rows that the source no longer has cannot be checked.");
    }
  }
}

package dev.freshet.strategies;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Merges a source that has one distinct row for each key.
 *
 * <p>Changes are planned by counts. A retracted row can only be the stored one, so a key keeps its
 * row while stored copies outnumber retracted ones, and stored rows are read only to compare them
 * with a row that is added beside them.
 */
record TableMerge(Keyed keyed) implements Binding {
  @Override
  public Contract contract() {
    Contract contract =
        keyed.contract(Feed.SUMMED, keyed.request().output()).with(Trait.ONE_ROW_PER_UNIT);
    if (keyed.policy() == OnSourceDelete.FAIL) {
      contract = contract.with(Trait.HOLDS_LAST_GOOD_ROW);
    }
    if (keyed.followsDelta()) {
      contract = new Copies(keyed.key()).declare(contract);
    }
    return keyed.hasDeleteCondition() ? contract : contract.with(Trait.COPIES_DISTINCT_UNITS);
  }

  @Override
  public Plan plan(Load load) {
    if (load.kind() != Load.Kind.CHANGES) {
      SnapshotDiff diff =
          new SnapshotDiff(keyed, contract(), load, "true", UnaryOperator.identity());
      return diff.plan(diff.edit());
    }
    Copies copies = new Copies(keyed.key());
    Optional<Plan> plain =
        copies.countsAnyOf(load)
            ? Optional.empty()
            : load.upsert(keyed.deletes(), keyed.policy() == OnSourceDelete.APPLY).map(Plan::of);
    if (plain.isPresent()) {
      return plain.get();
    }
    String touched =
        load.materialize(
            sql("""
        select {key},
          sum(greatest(-_fr_count, 0))::bigint as _fr_removed,
          sum(greatest(_fr_count, 0))::bigint as _fr_added
        from {rows} group by all""")
                .with("rows", load.rows())
                .build());
    String found = load.target().find(touched);
    String entries = copies.of(load, touched);
    return byCounts(load, tally(load, touched, found, entries), found, entries);
  }

  @Override
  public Audit audit(Load whole) {
    return keyed.audit(whole.rows(), whole.target().all());
  }

  /** For each touched key: whether it is stored, and how many copies of that row are left. */
  private String tally(Load load, String touched, String found, String entries) {
    return load.materialize(
        Sql.of(
                """
        select _fr_t.*, _fr_f._fr_removed is not null as _fr_stored,
          if(_fr_stored, greatest(coalesce(_fr_e._fr_copies, 1) - _fr_t._fr_removed, 0), 0) as _fr_left
        from {touched} _fr_t
        left join (select distinct * exclude (_fr_row) from {found}) _fr_f on {is_found}
        left join {entries} _fr_e on {has_entry}""")
            .with("touched", touched)
            .with("found", found)
            .with("entries", entries)
            .with("is_found", Sql.same("_fr_t", "_fr_f", keyed.key()))
            .with("has_entry", Sql.same("_fr_t", "_fr_e", keyed.key()))
            .build());
  }

  private Plan byCounts(Load load, String tally, String found, String entries) {
    List<Column> key = keyed.key();
    String added = Relations.where(load.rows(), "_fr_count > 0");
    String emptied = "_fr_stored and _fr_left + _fr_added = 0";
    String staying =
        Relations.where(
            tally,
            "_fr_left > 0" + (keyed.policy() == OnSourceDelete.IGNORE ? " or " + emptied : ""));
    String joined =
        load.target()
            .read(
                Relations.matching(
                    found, Relations.where(tally, "_fr_left > 0 and _fr_added > 0"), key));
    String crowded =
        Relations.matching(added, Relations.where(tally, "_fr_left + _fr_added > 1"), key);
    // A row that was kept after the source deleted it may come back unchanged.
    String revived =
        Relations.where(tally, "_fr_stored and _fr_left + _fr_removed = 0 and _fr_added > 0");
    boolean revives = keyed.policy() == OnSourceDelete.IGNORE;
    String settled = revives ? Relations.union(staying, revived) : staying;
    Edit revivals =
        !revives
            ? Edit.none()
            : load.difference(
                load.target().read(Relations.matching(found, revived, key)),
                keyed.kept(Relations.matching(added, revived, key)),
                keyed.compared());
    Plan plan =
        Plan.of(
                revivals
                    .removing("select _fr_row from " + Relations.lacking(found, settled, key))
                    .adding(
                        "select "
                            + Sql.names(keyed.request().output())
                            + " from "
                            + keyed.kept(Relations.lacking(added, settled, key))))
            .guardedBy(
                Guards.oneRowPerKey(
                    Bytes.distinct(Relations.union(crowded, joined), keyed.compared()), key));
    if (keyed.policy() == OnSourceDelete.FAIL) {
      plan = plan.guardedBy(Guards.nothingRemoved(Relations.where(tally, emptied), key));
    }
    String live =
        Relations.union(
            staying,
            Relations.matching(Relations.lacking(tally, staying, key), keyed.kept(added), key));
    return new Copies(key)
        .replacing(
            plan,
            load,
            entries,
            sql("(select {key}, _fr_left + _fr_added as _fr_copies from {live})")
                .with("live", live)
                .build());
  }

  private Sql sql(String template) {
    return Sql.of(template).with("key", Sql.names(keyed.key()));
  }
}

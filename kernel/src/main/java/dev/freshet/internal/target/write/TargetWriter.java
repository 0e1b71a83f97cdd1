package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.locate.StoredRows.Upserted;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.spi.Column;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/** Writes the new rows of an edit of the target, and its change files. */
public final class TargetWriter {
  private final Scans scans;
  private final Session session;
  private final NewFiles made;
  private final Definition definition;
  private final Rules rules;
  private final TableRules tableRules;
  private Optional<EarlyWrite> early = Optional.empty();

  /**
   * What the rows are held to.
   *
   * @param pipeline its name for messages
   * @param columns those that an edit gives
   * @param pairedBy the columns by which a removed and an added row make an update
   * @param isUnique whether no two added rows agree in those
   */
  public record Rules(
      String pipeline,
      List<Column> columns,
      List<Column> pairedBy,
      boolean isUnique,
      Scope owned) {}

  public TargetWriter(Scans scans, NewFiles made, Definition definition, Rules rules) {
    this.scans = scans;
    this.session = scans.session();
    this.tableRules = TableRules.of(session, made.table(), definition, rules.columns());
    this.made = made;
    this.definition = definition;
    this.rules = rules;
  }

  /** Writes a relation of new rows. */
  public List<DataFile> add(String rows, Amount amount) {
    ParquetWriter writer = ParquetWriter.ofData(session, made, definition);
    KernelRules.fitForChangeFeed(made.table(), definition);
    return hasRules()
        ? writer.write(checked(rows), amount)
        : writer.writeFitted(rows, RowChecks.fitting(rules.columns()), amount);
  }

  /** Begins to write an upsert's new rows, while those that go are still being sought. */
  public void writeEarly(Upsert upsert, Amount amount) {
    if (early.isEmpty() && !definition.keepsRowIds()) {
      early = EarlyWrite.start(upsert, made, (side, own) -> add(side, own, upsert, amount));
    }
  }

  /** Stops an early write that was not taken, and removes its files. */
  public void endEarlyWrite() {
    early.ifPresent(EarlyWrite::close);
  }

  private Optional<EarlyWrite> earlyOf(Upserted upserted) {
    return early.filter(write -> write.isOf(upserted.upsert()));
  }

  private List<DataFile> add(Upserted upserted, Amount amount) {
    Upsert upsert = upserted.upsert();
    List<DataFile> files =
        earlyOf(upserted).map(EarlyWrite::take).orElseGet(() -> add(session, made, upsert, amount));
    if (!hasRules() && rowsOf(upsert, amount).partition().isPresent()) {
      files.forEach(upserted.located().indexer());
    }
    return files;
  }

  private List<DataFile> add(Session on, NewFiles into, Upsert upsert, Amount amount) {
    ParquetWriter writer = ParquetWriter.ofData(on, into, definition);
    String rows = "(" + upsert.additions() + ")";
    KernelRules.fitForChangeFeed(into.table(), definition);
    return hasRules()
        ? writer.write(checked(rows), amount)
        : rowsOf(upsert, amount).write(writer, rows, rules.columns());
  }

  private UpsertRows rowsOf(Upsert upsert, Amount amount) {
    return new UpsertRows(upsert, definition.schema(), amount);
  }

  private boolean hasRules() {
    return !tableRules.all().isEmpty()
        || !tableRules.fills().isEmpty()
        || !rules.owned().terms().isEmpty();
  }

  /** Writes new rows that are known to lie in one partition, as one file. */
  public List<DataFile> addTo(Map<String, String> partition, String rows) {
    return ParquetWriter.ofData(session, made, definition).writeInto(partition, checked(rows));
  }

  private String checked(String rows) {
    KernelRules.fitForChangeFeed(made.table(), definition);
    return RowChecks.checked(filled(rows), rules.owned(), tableRules, rules.pipeline());
  }

  /** The rows with every column of the table. */
  private String filled(String rows) {
    return tableRules.filled(RowChecks.fitted(rows, rules.columns(), definition.schema()));
  }

  /** Writes new rows, of which some may be updates of removed ones. */
  private List<DataFile> replace(
      String rows,
      FileSet table,
      SortedMap<Integer, RoaringBitmap> removals,
      Amount amount,
      Optional<Upserted> upserted) {
    if (!definition.keepsRowIds() || removals.isEmpty() || rules.pairedBy().isEmpty()) {
      return upserted.map(known -> add(known, amount)).orElseGet(() -> add(rows, amount));
    }
    RowTracking tracking = new RowTracking(definition);
    List<Piece> pieces = new ArrayList<>();
    removals.forEach((place, removed) -> pieces.add(Piece.only(table.files().get(place), removed)));
    String removed = tracking.copied(scans, table.table(), pieces);
    return ParquetWriter.ofTracked(session, made, definition)
        .write(tracking.updated(checked(rows), removed, rules.pairedBy(), pairingOrder()), amount);
  }

  /**
   * A strategy's own columns come last. Ordering by them first pairs a history row with its closed
   * self.
   */
  private List<Column> pairingOrder() {
    List<Column> lastFirst = new ArrayList<>(definition.schema().columns());
    Collections.reverse(lastFirst);
    return lastFirst;
  }

  /**
   * Writes an edit.
   *
   * @param repeatable whether its additions are cheap to compute more than once
   */
  public StagedEdit write(StoredRows stored, Edit edit, Amount amount, boolean repeatable) {
    return write(stored, edit, amount, repeatable, removals -> {});
  }

  /** The same, with work on the removals that is done if other sessions write meanwhile. */
  public StagedEdit write(
      StoredRows stored,
      Edit edit,
      Amount amount,
      boolean repeatable,
      Consumer<Map<Integer, RoaringBitmap>> meanwhile) {
    SortedMap<Integer, RoaringBitmap> removals = removals(stored, edit);
    Optional<String> additions = additions(edit, !removals.isEmpty() && !repeatable);
    Runnable ifEarly =
        () ->
            stored
                .upsertOf(edit)
                .flatMap(this::earlyOf)
                .ifPresent(any -> meanwhile.accept(removals));
    // Readers of the change feed take a commit that only adds files for inserts.
    boolean feeds = !removals.isEmpty() && definition.hasChangeFeed();
    if (additions.isPresent()) {
      KernelRules.fitForChangeFeed(made.table(), definition);
    }
    Optional<UpsertFeed> feed = feeds ? feedOf(stored, edit, amount) : Optional.empty();
    if (feed.isEmpty()) {
      ifEarly.run();
    }
    Optional<List<DataFile>> fed = feed.flatMap(own -> own.write(made, ifEarly));
    StagedEdit added =
        StagedEdit.adding(
            additions
                .map(rows -> replace(rows, stored.table(), removals, amount, stored.upsertOf(edit)))
                .orElse(List.of()));
    List<DataFile> files = added.files().adds();
    feed.ifPresent(own -> own.remember(files));
    List<DataFile> changes =
        feeds
            ? fed.orElseGet(() -> changeFiles(stored, removals, files, additions, amount))
            : List.of();
    return new StagedEdit(
        new FileActions(files, List.of(), changes),
        removals,
        added.added(),
        added.added() == 0 ? 0 : updates(stored, edit, removals, additions));
  }

  /** Writes change files that call each row of some files an insert. */
  public static List<DataFile> inserts(
      Scans scans, NewFiles made, Definition table, FileSet files) {
    String rows = scans.live(files, table.schema().columns());
    return ParquetWriter.ofChanges(scans.session(), made, table.metadata())
        .write("(select *, 'insert' as _change_type from " + rows + ")", Amount.UNBOUNDED);
  }

  /** Counts what {@link #write} would write. */
  public StagedEdit count(StoredRows stored, Edit edit) {
    SortedMap<Integer, RoaringBitmap> removals = removals(stored, edit);
    Optional<String> additions = additions(edit, false);
    return new StagedEdit(
        FileActions.NONE,
        removals,
        additions.map(session::count).orElse(0L),
        updates(stored, edit, removals, additions));
  }

  private static SortedMap<Integer, RoaringBitmap> removals(StoredRows stored, Edit edit) {
    return edit.removals().map(stored::positions).orElseGet(TreeMap::new);
  }

  private Optional<String> additions(Edit edit, boolean once) {
    return edit.additions().map(query -> once ? session.materialize(query) : "(" + query + ")");
  }

  private long updates(
      StoredRows stored,
      Edit edit,
      SortedMap<Integer, RoaringBitmap> removals,
      Optional<String> additions) {
    if (removals.isEmpty() || additions.isEmpty() || rules.pairedBy().isEmpty()) {
      return 0;
    }
    Optional<Upserted> known = upsertOf(stored, edit);
    if (known.isPresent()) {
      return known.get().located().updated();
    }
    // This only feeds the report, so a hash will do for the key.
    return session.number(
        Sql.of(
                rules.isUnique()
                    ? "select count(*) from {added} where {key} in (select {key} from {removed})"
                    : """
        select coalesce(sum(least(removed, added)), 0)::bigint from (
          select sum(removed) as removed, sum(1 - removed) as added from (
            select {key} as key, 1 as removed from {removed} union all select {key}, 0 from {added})
          group by key)""")
            .with("key", "hash(" + Sql.each(rules.pairedBy(), Digests::hashable) + ")")
            .with(
                "removed", stored.recall(edit.removals().orElseThrow(), removals, rules.pairedBy()))
            .with("added", additions.get())
            .build());
  }

  private Optional<Upserted> upsertOf(StoredRows stored, Edit edit) {
    return stored.upsertOf(edit).filter(any -> rules.isUnique());
  }

  private Optional<UpsertFeed> feedOf(StoredRows stored, Edit edit, Amount amount) {
    RowHashes hashes = new RowHashes(scans, stored.table());
    boolean canCompare =
        hashes.canTell()
            && tableRules.fills().isEmpty()
            && stored.table().schema().columns().equals(definition.schema().columns());
    return upsertOf(stored, edit)
        .filter(any -> canCompare)
        .map(
            upserted ->
                new UpsertFeed(
                    upserted, rowsOf(upserted.upsert(), amount), hashes, definition, rules));
  }

  private List<DataFile> changeFiles(
      StoredRows stored,
      SortedMap<Integer, RoaringBitmap> removals,
      List<DataFile> added,
      Optional<String> additions,
      Amount amount) {
    List<Column> columns = definition.schema().columns();
    String rows =
        "select " + Sql.names(columns) + ", false as _fr_new from " + stored.at(removals, columns);
    if (!added.isEmpty()) {
      rows += " union all select *, true from " + filled(additions.orElseThrow());
    }
    String key = Sql.names(rules.pairedBy());

    String paired =
        key.isEmpty() || added.isEmpty()
            ? "false"
            : """
    row_number() over (partition by %1$s, _fr_new order by %2$s)
      <= least(count_if(_fr_new) over (partition by %1$s), count_if(not _fr_new) over (partition by %1$s))"""
                .formatted(key, Sql.names(pairingOrder()));
    return ParquetWriter.ofChanges(session, made, definition.metadata())
        .write(
            """
        (select *, if(%s, if(_fr_new, 'update_postimage', 'update_preimage'), if(_fr_new, 'insert', 'delete')) as _change_type
         from (%s))"""
                .formatted(paired, rows),
            amount);
  }
}

package dev.freshet.internal.target;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.table.CommitDraft;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.target.locate.Hints;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.progress.Claim;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.internal.target.write.Remover;
import dev.freshet.internal.target.write.StagedEdit;
import dev.freshet.internal.target.write.TargetWriter;
import dev.freshet.spi.Column;
import dev.freshet.spi.Edit;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Renames and retires the pipelines that have a progress record in a table. */
public record Records(Table table, Scans scans) {
  private static final int MOST_ATTEMPTS = 12;

  /** Moves a record to another name. Its rows and state stay as they are. */
  public void rename(String from, String to) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      Snapshot base = holding(from);
      if (Progress.of(base, to).isPresent()) {
        throw new FreshetException(
            ErrorCode.INVALID_ARGUMENT,
            "%s has a pipeline '%s' already.".formatted(table.location(), to),
            "Choose another name, or retire that pipeline first.");
      }
      Map<String, String> properties = new TreeMap<>(base.metadata().properties());
      properties.put(
          Progress.PREFIX + to, requireNonNull(properties.remove(Progress.PREFIX + from)));
      if (commit(base, "SET TBLPROPERTIES", properties, FileActions.NONE)) {
        return;
      }
    }
    throw conflict();
  }

  /**
   * Removes a record, and with it the pipeline's claim.
   *
   * @return how many rows it owned, if the record tells them from others'
   */
  public OptionalLong retire(String name, boolean deletesRows) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      Snapshot base = holding(name);
      Optional<Scope> owned = owned(base, Progress.of(base, name).orElseThrow().claim());
      if (deletesRows && (owned.isEmpty() || base.definition().isAppendOnly())) {
        throw new FreshetException(
            ErrorCode.INVALID_ARGUMENT,
            "the rows of '%s' cannot be deleted: it only adds or has intervals, or the table is append-only."
                .formatted(name),
            "Retire it without --delete-rows.");
      }
      TargetState target = new TargetState(table, Optional.of(base), Optional.empty());
      OptionalLong rows = owned.stream().mapToLong(scope -> target.count(scans, scope)).findAny();
      Map<String, String> properties = new TreeMap<>(base.metadata().properties());
      properties.remove(Progress.PREFIX + name);
      boolean isDone =
          deletesRows
              ? commit(base, "DELETE", properties, delete(base, name, owned.orElseThrow()))
              : commit(base, "UNSET TBLPROPERTIES", properties, FileActions.NONE);
      if (isDone) {
        return rows;
      }
    }
    throw conflict();
  }

  private Snapshot holding(String name) {
    Snapshot base = table.requireCurrent();
    KernelRules.requireWritable(table.location(), base.definition());
    if (Progress.of(base, name).isEmpty()) {
      throw new FreshetException(
          ErrorCode.NOT_LOADED,
          "pipeline '%s' has no progress in %s.".formatted(name, table.location()),
          "Name one of those that have: " + Progress.all(base).keySet() + ".");
    }
    return base;
  }

  private Optional<Scope> owned(Snapshot base, Claim claim) {
    if (!claim.deletes() || !claim.timeColumn().isEmpty()) {
      return Optional.empty();
    }
    Scope scope = Scope.ALL;
    for (Map.Entry<String, List<String>> limit : claim.values().entrySet()) {
      Optional<SchemaField> field = base.schema().find(limit.getKey());
      if (field.isEmpty()) {
        return Optional.empty();
      }
      scope = scope.and(Ownership.oneOf(scans.session(), field.get().column(), limit.getValue()));
    }
    return Optional.of(scope);
  }

  /** Files that no commit takes are left to {@code maintain}. */
  private FileActions delete(Snapshot base, String name, Scope owned) {
    NewFiles made = new NewFiles(scans.storage(), table.location());
    List<Column> columns = base.schema().columns();
    StoredRows stored =
        new StoredRows(
            scans,
            new FileLocator(scans, Hints.NONE),
            base.files(),
            columns,
            List.of(),
            owned,
            Scope.ALL);
    StagedEdit edit =
        new TargetWriter(
                scans,
                made,
                base.definition(),
                new TargetWriter.Rules(name, columns, List.of(), false, owned))
            .write(
                stored,
                Edit.none().removing("select _fr_row from " + stored.scanScope(List.of())),
                Amount.UNBOUNDED,
                true);
    return edit.files()
        .plus(new Remover(scans, made).remove(base.definition(), base.files(), edit.removals()));
  }

  private boolean commit(
      Snapshot base, String operation, Map<String, String> properties, FileActions files) {
    Definition next = base.definition().with(base.metadata().withProperties(properties));
    return table
        .commit(
            Optional.of(base), new CommitDraft(operation, Map.of(), Map.of(), next, files, true))
        .isPresent();
  }

  private FreshetException conflict() {
    return new FreshetException(
        ErrorCode.CONFLICT,
        "other writers committed to %s first, %s times in a row."
            .formatted(table.location(), MOST_ATTEMPTS),
        "Nothing was changed. Try again.");
  }
}

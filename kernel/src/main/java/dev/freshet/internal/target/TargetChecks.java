package dev.freshet.internal.target;

import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Warning;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.progress.Claim;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.progress.Signature;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether a run may build on what the target holds.
 *
 * @param checkedUpTo for each progress record, the newest commit of its target that is known to
 *     have left its rows alone
 */
public record TargetChecks(
    Pipeline pipeline,
    TargetState target,
    Scans scans,
    Cache<String, Commit> checkedUpTo,
    Journal journal) {
  /** A rebuild trusts no stored row, but deletes, so it must be alone among its rows. */
  public void admitRebuild(Claim claim) {
    target.snapshot().ifPresent(table -> requireNotShared(pipeline, table, claim.deleting()));
  }

  /**
   * Throws unless the stored rows are as this very pipeline left them.
   *
   * @param mustBeIntact the rows in which an edit by others counts
   * @return whether the user chose to go on past a change, which must then be recorded
   */
  public boolean admitRun(
      Signature signature,
      Ownership ownership,
      Scope mustBeIntact,
      RunOptions options,
      boolean keepsHistory) {
    if (target.snapshot().isEmpty()) {
      return false;
    }
    requireNotShared(pipeline, target.snapshot().get(), ownership.claim());
    if (target.progress().isEmpty()) {
      requireEmpty(ownership, options, keepsHistory);
      return false;
    }
    if (target.signature().wasEditedInto(signature)) {
      if (options.acceptsChange()) {
        return true;
      }
      throw new FreshetException(
          ErrorCode.PIPELINE_CHANGED,
          "%s is not the one that built %s: %s."
              .formatted(
                  pipeline, target.location(), target.signature().editsInto(signature.parts())),
          keepsHistory
              ? "Nothing was written. Run 'run --accept-change' to apply it to new changes only, or load into a new target. A history is rebuilt only if that erases none of it."
              : "Nothing was written. Run 'rebuild' or 'run --rebuild-changed' to recompute all rows, or 'run --accept-change' to apply it to new changes only.");
    }
    Optional<Commit> edit =
        ownership.claim().deletes()
            ? foreignEdit(ownership.scope().and(mustBeIntact))
            : Optional.empty();
    if (edit.isPresent() && !options.acceptsChange()) {
      String operation = edit.get().operation();
      throw new FreshetException(
          ErrorCode.TARGET_CHANGED,
          "version %s of %s (%s) changed rows that %s owns."
              .formatted(
                  edit.get().version(),
                  target.location(),
                  operation.isEmpty() ? "another writer" : operation,
                  pipeline),
          keepsHistory
              ? "Nothing was written. Restore the target to version %s to undo the edit, or run 'run --accept-change' to keep it."
                  .formatted(edit.get().version() - 1)
              : "Nothing was written. Run 'rebuild' to undo the edit, or 'run --accept-change' to keep it.");
    }
    return edit.isPresent();
  }

  public void requireLoaded() {
    if (target.progress().isEmpty()) {
      throw new FreshetException(
          ErrorCode.NOT_LOADED,
          pipeline + " has no progress in " + target.location() + ".",
          "Run it first.");
    }
  }

  public void requireStateFiles() {
    for (String file :
        target.progress().map(record -> record.stateFiles(target.location())).orElse(Set.of())) {
      try {
        if (scans.storage().stat(file).isEmpty()) {
          throw stateLost(pipeline + " needs the state file " + file + ", which is missing.", null);
        }
      } catch (IOException e) {
        throw Problems.storage(file, e);
      }
    }
  }

  /** Whether all of a state's rows can be read. */
  public boolean isWhole(FileSet state) {
    try {
      String rows = scans.live(state, state.schema().columns());
      scans.session().rows("select max(hash(columns(*))) from " + rows);
      return true;
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.FILE_DAMAGED)) {
        throw e;
      }
      return false;
    }
  }

  public static FreshetException stateLost(String problem, @Nullable Throwable cause) {
    return new FreshetException(
        ErrorCode.STATE_LOST,
        problem,
        "Nothing was written. Restore the file from a backup, or run 'rebuild', with --accept-change if the target is a history. Keep vacuum jobs out of the folder _freshet.",
        cause);
  }

  public static void requireNoCycle(Pipeline pipeline) {
    String target = pipeline.target().location();
    List<String> inputs = new ArrayList<>();
    pipeline.source().table().ifPresent(inputs::add);
    pipeline.lookups().values().forEach(lookup -> lookup.table().ifPresent(inputs::add));
    if (inputs.stream().anyMatch(input -> isSameTable(input, target))) {
      throw new FreshetException(
          ErrorCode.PIPELINE_CYCLE,
          pipeline + " reads its own target, " + target + ".",
          "Write to another table.");
    }
  }

  static void requireNotShared(Pipeline pipeline, Snapshot target, Claim claim) {
    for (Map.Entry<String, Progress> other : Progress.all(target).entrySet()) {
      String name = other.getKey();
      if (!name.equals(pipeline.name())
          && !other.getValue().signature().fingerprint().isEmpty()
          && claim.conflictsWith(other.getValue().claim())) {
        throw new FreshetException(
            ErrorCode.TARGET_SHARED,
            "%s and pipeline '%s' write the same rows of %s, and one of them can delete."
                .formatted(pipeline, name, target.location()),
            "Give each its own slice with 'target.owns'. If '%1$s' is its earlier name, run 'rename --from %1$s'; if that one is no longer used, 'retire --name %1$s'."
                .formatted(name));
      }
    }
  }

  private void requireEmpty(Ownership ownership, RunOptions options, boolean keepsHistory) {
    boolean takesOver =
        pipeline.intervals().isPresent()
            || (options.assumedVersion().isPresent() && pipeline.source().table().isPresent());
    long rows =
        takesOver || !ownership.claim().deletes() ? 0 : target.count(scans, ownership.scope());
    if (rows > 0) {
      throw new FreshetException(
          ErrorCode.TARGET_NOT_EMPTY,
          "%s has %s rows that %s would own, and no progress of it."
              .formatted(target.location(), rows, pipeline),
          "Nothing was written. Run %s, or 'run --assume-version V' if they reflect version V of a Delta source."
              .formatted(
                  keepsHistory
                      ? "'rebuild --accept-change' to keep them as history and add what the source has now"
                      : "'rebuild' to make them equal to the source"));
    }
  }

  private Optional<Commit> foreignEdit(Scope part) {
    Snapshot table = target.snapshot().orElseThrow();
    Progress progress = target.progress().orElseThrow();
    if (progress.written() >= table.version()) {
      return Optional.empty();
    }
    ForeignEdits edits = new ForeignEdits(scans, table, part);
    String key = table.location() + " " + progress.toJson() + part.condition();
    boolean isStillIntact =
        checkedUpTo
            .find(key)
            .filter(checked -> isPartOf(checked, table))
            .flatMap(
                checked ->
                    table
                        .commitsSince(checked.version())
                        .ifKept()
                        .map(later -> edits.among(checked.version(), later).isEmpty()))
            .orElse(false);
    if (!isStillIntact) {
      Optional<List<Commit>> later = table.commitsSince(progress.written()).ifKept();
      if (later.isEmpty()) {
        long oldest = Math.min(table.table().oldestCommit(), table.version() + 1);
        journal.warn(
            new Warning(
                "TARGET_NOT_CHECKED",
                "The target's log no longer has the commits after version %s and before %s, so edits in them would go unnoticed. Run 'verify'."
                    .formatted(progress.written(), oldest)));
        return edits.after(Math.max(progress.written(), oldest - 1));
      }
      Optional<Commit> edit = edits.among(progress.written(), later.get());
      if (edit.isPresent()) {
        return edit;
      }
    }
    table.commit().ifKept().ifPresent(newest -> checkedUpTo.put(key, newest));
    return Optional.empty();
  }

  private static boolean isPartOf(Commit commit, Snapshot table) {
    return commit.version() <= table.version()
        && table
            .table()
            .commitAt(commit.version())
            .ifKept()
            .filter(found -> found.info().equals(commit.info()))
            .isPresent();
  }

  private static boolean isSameTable(String first, String second) {
    if (!Locations.isLocal(first) || !Locations.isLocal(second)) {
      return first.replace("s3a://", "s3://").equals(second.replace("s3a://", "s3://"));
    }
    try {
      return Files.isSameFile(Locations.toPath(first), Locations.toPath(second));
    } catch (IOException e) {
      return false;
    }
  }
}

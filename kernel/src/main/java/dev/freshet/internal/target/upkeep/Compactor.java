package dev.freshet.internal.target.upkeep;

import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.CommitDraft;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.StatsColumn;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.ParquetWriter;
import dev.freshet.internal.target.write.RowHashes;
import dev.freshet.internal.target.write.RowTracking;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Rewrites groups of files, in a commit that changes no data. */
final class Compactor {
  private static final int MOST_ATTEMPTS = 12;

  /** A group and the files that replace it. */
  record Rewrite(Group group, List<DataFile> added, NewFiles made) {}

  private final Storage storage;

  Compactor(Storage storage) {
    this.storage = storage;
  }

  /** What was committed. A group is dropped if another writer has changed one of its files. */
  List<Rewrite> compact(Scans scans, Snapshot table, List<Group> groups) {
    List<NewFiles> made = new ArrayList<>();
    try {
      List<Rewrite> rewrites = new ArrayList<>();
      for (Group group : groups) {
        NewFiles files = new NewFiles(storage, table.location());
        made.add(files);
        rewrites.add(new Rewrite(group, write(scans, table, group, files), files));
      }
      return commit(table, rewrites);
    } finally {
      made.forEach(NewFiles::discard);
    }
  }

  private static List<DataFile> write(Scans scans, Snapshot table, Group group, NewFiles made) {
    FileSet old = table.files().with(group.files());
    DataFile first = group.files().get(0);
    scans.requireCopyable(old, old.files());
    String rows = inOrder(scans, old, new RowTracking(table.definition()));
    String ordered = first.isClustered() ? rows : sorted(rows, table);
    ParquetWriter writer = ParquetWriter.ofTracked(scans.session(), made, table.definition());
    Function<String, List<DataFile>> write = some -> writer.writeInto(first.partition(), some);
    List<DataFile> written =
        table.definition().hasChangeFeed()
            ? RowHashes.keeping(scans, old, ordered, write)
            : write.apply(ordered);
    if (old.liveRows().isPresent() && !old.liveRows().equals(old.with(written).liveRows())) {
      throw Problems.damaged(
          "one of the files " + group.files() + " of " + table.location(),
          "they hold another number of rows than the log says",
          null);
    }
    return written.stream().map(file -> file.clusteredLike(first)).toList();
  }

  /** In a clustered table, by its clustering columns, so that row groups can be skipped. */
  private static String sorted(String rows, Snapshot table) {
    List<List<SchemaField>> keys = StatsColumn.clusteredBy(table.definition());
    return keys.isEmpty()
        ? rows
        : Sql.of("(select * from {rows} _fr_rows order by {keys})")
            .with("rows", rows)
            .with(
                "keys",
                Sql.each(
                    keys,
                    path ->
                        "_fr_rows."
                            + String.join(
                                ".", path.stream().map(field -> Sql.name(field.name())).toList())))
            .build();
  }

  /** A scan puts files with a mask apart from those without, so each stretch of a kind is one. */
  private static String inOrder(Scans scans, FileSet table, RowTracking tracking) {
    List<DataFile> files = table.files();
    List<String> stretches = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= files.size(); end++) {
      if (end == files.size()
          || (files.get(end).deletedRows() > 0) != (files.get(start).deletedRows() > 0)) {
        stretches.add(
            "select * from "
                + tracking.copied(
                    scans, table.table(), scans.unmasked(table.with(files.subList(start, end)))));
        start = end;
      }
    }
    return "(" + String.join(" union all ", stretches) + ")";
  }

  private List<Rewrite> commit(Snapshot read, List<Rewrite> rewrites) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      Snapshot base = attempt == 0 ? read : read.table().requireCurrent();
      KernelRules.requireWritable(base.location(), base.definition());
      List<Rewrite> valid =
          rewrites.stream()
              .filter(rewrite -> rewrite.group().files().stream().allMatch(base::has))
              .toList();
      if (valid.isEmpty() || tryCommit(base, valid)) {
        return valid;
      }
    }
    throw new FreshetException(
        ErrorCode.CONFLICT,
        "other writers committed to "
            + read.location()
            + " first, "
            + MOST_ATTEMPTS
            + " times in a row.",
        "No rows were changed. Compact again when the table is quieter.");
  }

  private boolean tryCommit(Snapshot base, List<Rewrite> rewrites) {
    List<DataFile> adds = rewrites.stream().flatMap(rewrite -> rewrite.added().stream()).toList();
    List<DataFile> removes =
        rewrites.stream().flatMap(rewrite -> rewrite.group().files().stream()).toList();
    Map<String, String> metrics =
        Map.of(
            "numAddedFiles",
            String.valueOf(adds.size()),
            "numRemovedFiles",
            String.valueOf(removes.size()));
    CommitDraft draft =
        new CommitDraft(
            "OPTIMIZE",
            Map.of(),
            metrics,
            base.definition(),
            new FileActions(adds, removes, List.of()),
            false);
    boolean surelyLost = false;
    try {
      surelyLost = base.table().commit(Optional.of(base), draft).isEmpty();
      return !surelyLost;
    } catch (FreshetException e) {
      surelyLost = e.code().equals(ErrorCode.DISK_FULL);
      throw e;
    } finally {
      if (!surelyLost) {
        rewrites.forEach(rewrite -> rewrite.made().keep());
      }
    }
  }
}

package dev.freshet.internal.run;

import dev.freshet.internal.changes.ChangeLog;
import dev.freshet.internal.changes.CommitChange;
import dev.freshet.internal.delta.Commit;
import dev.freshet.internal.delta.FileSet;
import dev.freshet.internal.delta.Snapshot;
import dev.freshet.internal.feed.LookupInputs;
import dev.freshet.internal.feed.Outputs;
import dev.freshet.internal.feed.SourceChanges;
import dev.freshet.internal.intervals.Ledger;
import dev.freshet.internal.plan.OutputRows;
import dev.freshet.internal.plan.Stamp;
import dev.freshet.internal.progress.Position;
import dev.freshet.internal.scan.Scans;
import dev.freshet.internal.scan.Scope;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.write.ParquetWriter;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A pinned Delta source, read whole or by its changes in the form that the strategy asked for. */
record DeltaSource(Attempt attempt, Setup setup, FollowedTable table) {
  static DeltaSource of(Attempt attempt, Scope mustBeIntact) {
    Run run = attempt.run();
    Snapshot snapshot =
        FollowedTable.pin(
            run,
            run.pipeline().source().table().orElseThrow(),
            attempt.progress().map(progress -> progress.position().source()));
    Setup setup = attempt.bind(Scans.fields(snapshot.schema()), mustBeIntact);
    return new DeltaSource(
        attempt,
        setup,
        new FollowedTable(
            run,
            snapshot,
            Scans.columns(snapshot.schema(), setup.program().query().usedColumns(Query.SOURCE))));
  }

  Batch whole() {
    Run run = attempt.run();
    run.begin("snapshot");
    FileSet files = table.snapshot().files();
    long rows = run.scans().count(files);
    run.report().setRowsRead(rows);
    Outputs outputs = new Outputs(run.session(), setup.program(), setup.lookups().inputs());
    if (setup.program().contract().feed() == Feed.COMMIT_ORDER) {
      OutputRows replayed = replayed(outputs);
      return Batch.of(position(replayed.newest(), rows), setup, replayed);
    }
    Stamp stamp =
        last(attempt.position())
            .next(timeOf(table.snapshot().version()), table.snapshot().version());
    List<Supplier<String>> shards = new ArrayList<>();
    if (setup.program().request().isRowWise()) {
      files
          .split(ParquetWriter.FILE_BYTES)
          .forEach(
              shard -> shards.add(() -> outputs.bounded(run.scans().live(shard, table.used()))));
    }
    return new Batch(
        position(stamp, rows),
        Optional.of(setup),
        Optional.of(OutputRows.whole(outputs.whole(table.input().all()), stamp, Scope.ALL)),
        shards);
  }

  Batch changes(List<Commit> commits, LookupInputs lookups, Position from) {
    Run run = attempt.run();
    Feed feed = setup.program().contract().feed();
    boolean perCommit = feed == Feed.PER_COMMIT || feed == Feed.COMMIT_ORDER;
    ChangeLog log = table.changeLog();
    List<CommitChange> changed =
        (perCommit ? log.of(commits) : log.netOf(commits))
            .stream().filter(change -> !change.isEmpty()).toList();
    if (changed.isEmpty() && lookups.revisions().isEmpty()) {
      return Batch.ofProgress(position(last(from), from.rows()), Optional.of(setup));
    }
    if (feed == Feed.WHOLE) {
      return whole();
    }
    SourceChanges changes =
        SourceChanges.read(run.scans(), log.shape(), changed, table.used(), perCommit);
    run.begin("sql");
    Outputs outputs = new Outputs(run.session(), setup.program(), lookups);
    OutputRows rows;
    if (perCommit) {
      Optional<Stamp> revision =
          lookups.revisions().isEmpty()
              ? Optional.empty()
              : Optional.of(
                  last(from)
                      .next(
                          changed.isEmpty() ? setup.lookups().revisedAt() : from.time(),
                          from.source().version()));
      List<Stamp> stamps = stamps(revision.orElse(last(from)), changed);
      rows =
          outputs.perCommit(
              table::input,
              changes,
              revision,
              stamps,
              stamps.isEmpty() ? revision.orElseThrow() : stamps.get(stamps.size() - 1));
    } else {
      Stamp stamp = last(from).next(timeOf(table.snapshot().version()), table.snapshot().version());
      rows =
          feed == Feed.GROUPS
              ? outputs.groups(table.input(), changes, stamp)
              : outputs.summed(table::input, changes, stamp);
    }
    run.report().setRowsRead(changes.read() + outputs.rowsReadBesides());
    return Batch.of(position(rows.newest(), Math.max(0, from.rows() + changes.net())), setup, rows);
  }

  /** Goes back for as long as the commits can be read. */
  private OutputRows replayed(Outputs outputs) {
    Run run = attempt.run();
    Deque<CommitChange> retained = new ArrayDeque<>();
    long base = table.snapshot().version();
    try {
      for (; base >= 0; base--) {
        Commit commit = run.log().commit(table.snapshot().table(), base);
        if (commit.metadata().isPresent()
            && base > 0
            && !table.canRead(run.log().at(table.snapshot(), base - 1).metadata())) {
          break;
        }
        table.changeLog().of(List.of(commit)).stream()
            .filter(change -> !change.isEmpty())
            .forEach(retained::addFirst);
      }
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.HISTORY_GONE)) {
        throw e;
      }
    }
    Instant start =
        retained.isEmpty()
            ? timeOf(table.snapshot().version())
            : Instant.ofEpochMilli(retained.getFirst().timeMillis() - 1);
    Stamp first = last(attempt.position()).next(start, base);
    List<Stamp> stamps = stamps(first, List.copyOf(retained));
    SourceChanges changes =
        SourceChanges.read(
            run.scans(), table.changeLog().shape(), List.copyOf(retained), table.used(), true);
    return outputs.replayed(
        table.input(),
        changes,
        first,
        stamps,
        stamps.isEmpty() ? first : stamps.get(stamps.size() - 1));
  }

  private static List<Stamp> stamps(Stamp before, List<CommitChange> commits) {
    List<Stamp> stamps = new ArrayList<>();
    for (CommitChange commit : commits) {
      stamps.add(
          (stamps.isEmpty() ? before : stamps.get(stamps.size() - 1))
              .next(Instant.ofEpochMilli(commit.timeMillis()), commit.version()));
    }
    return stamps;
  }

  private Instant timeOf(long version) {
    return Instant.ofEpochMilli(
        attempt.run().log().commit(table.snapshot().table(), version).timeMillis());
  }

  private static Stamp last(Position position) {
    return new Stamp(position.loadId(), position.time(), position.source().version());
  }

  private Position position(Stamp stamp, long rows) {
    return new Position(table.pin(), stamp.id(), stamp.time(), rows, Ledger.EMPTY);
  }
}

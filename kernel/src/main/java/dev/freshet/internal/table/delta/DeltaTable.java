package dev.freshet.internal.table.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Pending;
import dev.freshet.internal.storage.ShortReads;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.CommitDraft;
import dev.freshet.internal.table.History;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table whose log is a folder. Kernel loads a snapshot once; after that it is kept and advanced
 * by the new commits alone.
 */
final class DeltaTable implements Table {
  private static final Pattern ENTRY =
      Pattern.compile("(\\d{20})\\.(json|checkpoint.*\\.(?:parquet|json))");
  private static final int KEPT_VERSIONS = 4;
  private static final int MOST_REPLAYED = 200;
  private static final int COMMITS_AT_ONCE = 64;

  /**
   * Recent snapshots, newest first, and the entry that proves that the table is still the same one.
   *
   * @param loaded what was listed when it was loaded
   * @param wasAhead whether the last look found a new commit, as the next then likely will
   */
  record Warm(
      List<Snapshot> snapshots,
      @Nullable FileInfo newest,
      int contentHash,
      Object incarnation,
      LogReads loaded,
      boolean wasAhead) {}

  /** The last commit that this instance made to a remote table, until the log has shown it. */
  record Own(Snapshot base, Commit commit) {}

  record CommitKey(Object incarnation, long version) {}

  private final String table;
  private final Storage storage;
  private final Clock clock;
  private final Cache<String, Warm> tables;
  private final Cache<CommitKey, Commit> commits;
  private final Cache<LogReads.Content, byte[]> contents;
  private final Cache<String, Own> written;

  DeltaTable(
      String table,
      Storage storage,
      Clock clock,
      Cache<String, Warm> tables,
      Cache<CommitKey, Commit> commits,
      Cache<LogReads.Content, byte[]> contents,
      Cache<String, Own> written) {
    this.contents = contents;
    this.written = written;
    this.table = table;
    this.storage = storage;
    this.clock = clock;
    this.tables = tables;
    this.commits = commits;
  }

  @Override
  public String location() {
    return table;
  }

  @Override
  public Optional<Snapshot> current() {
    try {
      Optional<Warm> known = tables.find(table);
      Optional<Snapshot> advanced = known.isPresent() ? refresh(known.get()) : Optional.empty();
      return advanced.isPresent() ? advanced : load();
    } catch (IOException e) {
      throw Problems.storage(table, e);
    }
  }

  @Override
  public boolean isKnown() {
    return tables.find(table).isPresent();
  }

  @Override
  public Landed landed(long version) {
    Optional<Own> own = written.find(table).filter(last -> last.commit().version() == version);
    if (own.isEmpty()) {
      Snapshot current = requireCurrent();
      return new Landed(commitAt(version).orElseThrow(), current);
    }
    return new Landed(own.get().commit(), after(own.get().base(), List.of(own.get().commit()), -1));
  }

  @Override
  public History<Snapshot> snapshotAt(long version) {
    List<Snapshot> kept = tables.find(table).map(Warm::snapshots).orElse(List.of());
    for (Snapshot snapshot : kept) {
      if (snapshot.version() <= version && version - snapshot.version() <= MOST_REPLAYED) {
        return advance(snapshot, version);
      }
    }
    try {
      return History.kept(kernel().load(version));
    } catch (FreshetException e) {
      if (e.code().equals(ErrorCode.FILE_DAMAGED) && oldestCommit() > 0) {
        return History.gone(
            table,
            History.Cause.LOG_CLEANED,
            "the log no longer reaches back to version " + version);
      }
      throw e;
    }
  }

  @Override
  public History<Snapshot> advance(Snapshot from, long version) {
    return from.version() == version
        ? History.kept(from)
        : commits(from.version() + 1, version).map(news -> after(from, news, -1));
  }

  @Override
  public History<Commit> commitAt(long version) {
    return commitAt(version, loaded());
  }

  /** One listing stands for a request for each entry's size, and the entries come many at once. */
  @Override
  public History<List<Commit>> commits(long from, long to) {
    LogReads reads = loaded();
    List<Commit> range = new ArrayList<>();
    for (long version = from; version <= to; version++) {
      if (storage.isRemote(table) && (version - from) % COMMITS_AT_ONCE == 0) {
        reads = fetch(reads, version, Math.min(to, version + COMMITS_AT_ONCE - 1));
      }
      History<Commit> commit = commitAt(version, reads);
      if (commit instanceof History.Gone<Commit> gone) {
        return gone.retyped();
      }
      range.add(commit.orElseThrow());
    }
    return History.kept(range);
  }

  private LogReads fetch(LogReads known, long from, long to) {
    List<String> entries =
        LongStream.rangeClosed(from, to)
            .filter(version -> commits.find(keyOf(version)).isEmpty())
            .mapToObj(version -> LogEntries.location(table, version))
            .toList();
    boolean isListed = entries.stream().allMatch(entry -> known.listed(entry).isPresent());
    LogReads reads = isListed ? known : reads();
    try {
      if (!isListed) {
        list(reads, from);
      }
      reads.fetch(entries.stream().flatMap(entry -> reads.listed(entry).stream()).toList());
      return reads;
    } catch (IOException e) {
      throw Problems.storage(table, e);
    }
  }

  private CommitKey keyOf(long version) {
    return new CommitKey(tables.find(table).map(Warm::incarnation).orElseGet(Object::new), version);
  }

  private History<Commit> commitAt(long version, LogReads reads) {
    CommitKey key = keyOf(version);
    Optional<Commit> known = commits.find(key);
    if (known.isPresent()) {
      return History.kept(known.get());
    }
    String entry = LogEntries.location(table, version);
    try {
      Optional<FileInfo> listed = reads.listed(entry);
      if (listed.isPresent()) {
        FileInfo file = listed.get();
        return History.kept(commits.put(key, LogEntries.parse(version, file, reads.read(file))));
      }
      FileInfo file = storage.stat(entry).orElseThrow(() -> new NoSuchFileException(entry));
      return History.kept(
          commits.put(key, LogEntries.parse(version, file, ShortReads.whole(storage, file))));
    } catch (NoSuchFileException e) {
      if (oldestCommit() < version) {
        throw missing(entry);
      }
      return History.gone(
          table, History.Cause.LOG_CLEANED, "the log no longer has version " + version);
    } catch (IOException e) {
      throw Problems.storage(entry, e);
    }
  }

  @Override
  public long oldestCommit() {
    try {
      NavigableMap<Long, FileInfo> entries = list(reads(), 0).entries();
      return entries.isEmpty() ? Long.MAX_VALUE : entries.firstKey();
    } catch (IOException e) {
      throw Problems.storage(table, e);
    }
  }

  @Override
  public OptionalLong commit(Optional<Snapshot> base, CommitDraft draft) {
    RowIdRanges files =
        draft.definition().assignsRowIds()
            ? RowIdRanges.assign(
                draft.files(),
                base.map(this::highestRowId).orElse(-1L),
                base.map(Snapshot::version).orElse(-1L) + 1)
            : new RowIdRanges(draft.files(), Optional.empty());
    return new LogWriter(storage, table, entry -> base.ifPresent(last -> wrote(last, entry)))
        .commit(base, draft, files, clock.millis());
  }

  private void wrote(Snapshot base, byte[] content) {
    if (storage.isRemote(table)) {
      long version = base.version() + 1;
      FileInfo entry =
          new FileInfo(LogEntries.location(table, version), content.length, clock.millis());
      reads().wrote(entry.location(), content);
      written.put(table, new Own(base, LogEntries.parse(version, entry, content)));
    }
  }

  /** The newest commits, which are in memory, mostly have it. */
  private long highestRowId(Snapshot base) {
    long oldest = Math.max(base.checkpointVersion(), base.version() - KEPT_VERSIONS);
    for (long version = base.version(); version > oldest; version--) {
      OptionalLong highest = commitAt(version).orElseThrow().highestRowId();
      if (highest.isPresent()) {
        return highest.getAsLong();
      }
    }
    return kernel().highestRowId(base.version());
  }

  @Override
  public void checkpoint(long version) {
    kernel().checkpoint(version, clock.millis());
  }

  @Override
  public void requireCheckpoint(long version) {
    kernel().load(version).files();
  }

  private KernelLog kernel() {
    return new KernelLog(storage, this, reads());
  }

  private LogReads reads() {
    return new LogReads(storage, table, contents);
  }

  private LogReads loaded() {
    return tables.find(table).map(Warm::loaded).orElseGet(this::reads);
  }

  private record Listing(NavigableMap<Long, FileInfo> entries, long checkpoint) {
    long newest() {
      return Math.max(checkpoint, entries.isEmpty() ? -1 : entries.lastKey());
    }
  }

  private Listing list(LogReads reads, long from) throws IOException {
    NavigableMap<Long, FileInfo> entries = new TreeMap<>();
    long checkpoint = -1;
    for (FileInfo file : reads.list(table + "/_delta_log", LogEntries.padded(from))) {
      Matcher name = ENTRY.matcher(file.name());
      if (name.matches() && name.group(2).equals("json")) {
        entries.put(Long.valueOf(name.group(1)), file);
      } else if (name.matches()) {
        checkpoint = Math.max(checkpoint, Long.parseLong(name.group(1)));
      }
    }
    return new Listing(entries, checkpoint);
  }

  private Optional<Snapshot> refresh(Warm warm) throws IOException {
    Snapshot known = warm.snapshots().get(0);
    LogReads reads = reads();
    Listing listing = listAndGuess(reads, known.version(), warm.wasAhead());
    long ahead = listing.newest() - known.version();
    FileInfo proof = warm.newest();
    if (proof == null
        || !proof.equals(listing.entries().get(known.version()))
        || ahead > MOST_REPLAYED
        || listing.entries().size() != ahead + 1
        // A remote store keeps times in whole seconds, which is too coarse to tell two tables
        // apart if it has no tags.
        || (storage.isRemote(table)
            && proof.tag().isEmpty()
            && Arrays.hashCode(ShortReads.whole(storage, proof)) != warm.contentHash())) {
      return Optional.empty();
    }
    if (ahead == 0 && listing.checkpoint() <= known.checkpointVersion()) {
      if (warm.wasAhead()) {
        tables.put(
            table,
            new Warm(
                warm.snapshots(),
                proof,
                warm.contentHash(),
                warm.incarnation(),
                warm.loaded(),
                false));
      }
      return Optional.of(known);
    }
    reads.fetch(List.copyOf(listing.entries().tailMap(known.version(), false).values()));
    List<Commit> news = new ArrayList<>();
    int hash = warm.contentHash();
    for (Map.Entry<Long, FileInfo> entry :
        listing.entries().tailMap(known.version(), false).entrySet()) {
      byte[] content = reads.read(entry.getValue());
      hash = Arrays.hashCode(content);
      news.add(
          commits.put(
              new CommitKey(warm.incarnation(), entry.getKey()),
              LogEntries.parse(entry.getKey(), entry.getValue(), content)));
    }
    Snapshot next = after(known, news, listing.checkpoint());
    List<Snapshot> kept =
        Stream.concat(Stream.of(next), warm.snapshots().stream()).limit(KEPT_VERSIONS).toList();
    tables.put(
        table,
        new Warm(
            kept,
            listing.entries().lastEntry().getValue(),
            hash,
            warm.incarnation(),
            warm.loaded(),
            ahead > 0));
    return Optional.of(next);
  }

  /** Where a new entry is likely, it is asked for beside the listing and not after it. */
  private Listing listAndGuess(LogReads reads, long known, boolean expectsMore) throws IOException {
    boolean hasNext = written.find(table).isPresent();
    written.remove(table);
    if (!expectsMore || hasNext || !storage.isRemote(table)) {
      return list(reads, known);
    }
    Pending<byte[]> guess =
        Pending.start(() -> storage.read(LogEntries.location(table, known + 1)));
    try {
      Listing listing = list(reads, known);
      FileInfo next = listing.entries().get(known + 1);
      if (next != null) {
        try {
          reads.offer(next, guess.get());
        } catch (NoSuchFileException tooEarly) {
          // It was committed between the two requests.
        }
      }
      return listing;
    } finally {
      guess.cancel();
    }
  }

  private Snapshot after(Snapshot known, List<Commit> news, long checkpoint) {
    news.forEach(
        commit ->
            commit.protocol().ifPresent(protocol -> KernelRules.requireReadable(table, protocol)));

    long version = known.version() + news.size();
    return known.after(news, checkpoint, () -> kernel().load(version).files().files());
  }

  private Optional<Snapshot> load() throws IOException {
    tables.remove(table);
    long hint = checkpointHint();
    LogReads reads = reads();
    Listing listing = list(reads, hint);
    if (hint > 0 && listing.checkpoint() < 0) {
      listing = list(reads, 0);
    }
    long version = listing.newest();
    if (version < 0) {
      return Optional.empty();
    }
    FileInfo newest = listing.entries().get(version);
    byte[] content = new byte[0];
    if (newest != null) {
      Optional<byte[]> withOlder = reads.readBackwards(newest.location());
      content = withOlder.isPresent() ? withOlder.get() : reads.read(newest);
    }
    Object incarnation = new Object();
    if (newest != null) {
      commits.put(new CommitKey(incarnation, version), LogEntries.parse(version, newest, content));
    }
    Snapshot snapshot;
    try {
      snapshot = loadListed(reads, version);
    } catch (FreshetException e) {
      nameDamagedEntry(listing);
      throw e;
    }
    KernelRules.requireReadable(table, snapshot.definition().protocol());
    tables.put(
        table,
        new Warm(List.of(snapshot), newest, Arrays.hashCode(content), incarnation, reads, false));
    return Optional.of(snapshot);
  }

  /** The listing at hand starts at a checkpoint. Only if that is not whole must Kernel look on. */
  private Snapshot loadListed(LogReads reads, long version) {
    if (reads.freeze()) {
      try {
        return new KernelLog(storage, this, reads).load(version);
      } catch (FreshetException e) {
        if (!e.code().equals(ErrorCode.FILE_DAMAGED)) {
          throw e;
        }
      }
    }
    return kernel().load(version);
  }

  /** Kernel's errors seldom say which file is at fault. */
  private void nameDamagedEntry(Listing listing) throws IOException {
    for (long version = listing.checkpoint() + 1; version <= listing.newest(); version++) {
      FileInfo file = listing.entries().get(version);
      if (file == null) {
        throw missing(LogEntries.location(table, version));
      }
      LogEntries.parse(version, file, ShortReads.whole(storage, file))
          .protocol()
          .ifPresent(protocol -> KernelRules.requireReadable(table, protocol));
    }
  }

  private long checkpointHint() throws IOException {
    String file = table + "/_delta_log/_last_checkpoint";
    try {
      return Json.parse(new String(storage.read(file), UTF_8))
          .map(json -> json.path("version").asLong())
          .orElse(0L);
    } catch (FileSystemException e) {
      // It is only a hint. Listing the log reports whatever is really wrong.
      return 0;
    }
  }

  private static FreshetException missing(String entry) {
    return Problems.damaged(
        "the log entry " + entry, "it is missing, though later ones exist", null);
  }
}

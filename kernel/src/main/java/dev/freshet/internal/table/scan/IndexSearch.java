package dev.freshet.internal.table.scan;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.index.Bundles;
import dev.freshet.internal.table.index.FileHit;
import dev.freshet.internal.table.index.IndexAccess;
import dev.freshet.internal.table.index.Segment;
import dev.freshet.internal.table.index.SegmentKey;
import dev.freshet.internal.table.index.Sought;
import dev.freshet.internal.table.scan.Fingerprints.Part;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * One search for keys among a table's files, answered from the key index as far as that pays. It
 * builds what the index lacks, in the run that would else have read those keys.
 */
public final class IndexSearch {
  private static final String FORMAT = "1";
  private static final long MOST_KEYS = 200_000;

  /** With fewer rows for each key, a new process reads the keys themselves about as fast. */
  private static final long LEAST_ROWS_PER_KEY = 64;

  /** So many probes take about as long as the statement that numbers the files' partitions. */
  private static final long LEAST_PROBES_BY_PARTITION = 10_000;

  private final Scans scans;
  private final IndexAccess index;
  private final FileSet table;
  private final List<Column> key;
  private final Scope owned;
  private final List<Integer> candidates;
  private final List<Part> ready = new ArrayList<>();
  private final List<Part> missing = new ArrayList<>();
  private final Set<SegmentKey> onDisk = new HashSet<>();
  private final BitSet taken = new BitSet();
  private final Map<Integer, List<SegmentKey>> segmentsByFile = new HashMap<>();
  private final Map<Integer, RoaringBitmap> masks = new HashMap<>();
  private final BitSet indexed = new BitSet();
  private final String signature;
  private Predicate<SegmentKey> onHeap = key -> false;
  private Bundles.Claim bundled;
  private boolean takesBundled;
  private boolean isWarm;
  private String salt;
  private long keyCount;

  /**
   * A search for the values of some columns.
   *
   * @param owned the rows that count, by a condition that means the same in any session
   * @param candidates the places of the files that may have them
   */
  public IndexSearch(
      Scans scans, FileSet table, List<Column> key, Scope owned, List<Integer> candidates) {
    this.scans = scans;
    this.index = scans.index();
    this.table = table;
    this.key = key;
    this.owned = owned;
    this.candidates = candidates;
    boolean hasLarge = candidates.stream().anyMatch(this::isLarge);
    this.salt = hasLarge ? index.storedSalt(false).orElse(index.ownSalt()) : index.knownSalt();
    this.signature =
        String.join(
                " ",
                FORMAT,
                salt.equals(index.ownSalt()) ? "" : Digests.version(scans.session()),
                table.id(),
                key.size() + " " + table.schema().matchesById(),
                Sql.each(
                    owned.columnsWith(key), column -> describe(table.schema().get(column.name()))),
                owned.condition())
            // One instance, so that the keys of thousands of files compare at once.
            .intern();
    this.bundled = index.bundles(subject()).claim(table.files(), candidates);
  }

  /** Whether so few rows lack an index that a look at them costs next to nothing. */
  public boolean hasAll() {
    long lacking = 0;
    for (int file : bundled.rest()) {
      if (rows(file) < 0) {
        return false;
      }
      long before = lacking;
      for (SegmentKey segment : segments(file)) {
        lacking += index.has(segment) ? 0 : segment.rows();
      }
      indexed.set(file, lacking == before);
    }
    return lacking <= index.limits().leastRows();
  }

  /** Takes on the candidates that have an index or deserve one, and returns the rest. */
  public List<Integer> take(long keys) {
    return take(keys, file -> true, UnaryOperator.identity());
  }

  /** As {@link #take(long)}, with a say in which of the files that deserve an index get one. */
  List<Integer> take(long keys, UnaryOperator<List<Integer>> suited) {
    return take(
        keys, file -> segments(file).stream().limit(1).noneMatch(index::isUnsuited), suited);
  }

  private List<Integer> take(
      long keys, Predicate<Integer> mayTake, UnaryOperator<List<Integer>> suited) {
    keyCount = keys;
    if (keys > MOST_KEYS) {
      return candidates;
    }
    takesBundled = true;
    long probes = keys * bundled.rest().size();
    if (index.limits().weighs()
        && probes > index.limits().leastRows()
        && probes > 2 * bundled.rest().stream().mapToLong(this::rows).sum()) {
      return bundled.rest();
    }
    List<Integer> files = bundled.rest().stream().filter(mayTake).toList();
    List<Integer> lacking = takeIndexed(files);
    if (!salt.equals(index.ownSalt()) && lacking.stream().anyMatch(this::isLarge)) {
      // Files with a salt that is gone would serve no other process.
      salt = index.storedSalt(true).orElse(index.ownSalt());
      segmentsByFile.clear();
      indexed.clear();
      bundled = index.bundles(subject()).claim(table.files(), candidates);
      files = bundled.rest().stream().filter(mayTake).toList();
      lacking = takeIndexed(files);
    }
    onHeap = index.fitOnHeap(segments(files), bundled.bytes());
    List<Integer> deserving = deserving(lacking, keys);
    List<Integer> chosen = deserving.isEmpty() ? deserving : suited.apply(deserving);
    Set<Integer> refused = new HashSet<>(deserving);
    chosen.forEach(refused::remove);
    refused.forEach(file -> index.noteUnsuited(segments(file).get(0)));
    for (int file : chosen) {
      taken.set(file);
      segments(file)
          .forEach(segment -> (index.has(segment) ? ready : missing).add(new Part(file, segment)));
    }
    return bundled.rest().stream().filter(file -> !taken.get(file)).toList();
  }

  /** SQL for the two parts of a key's fingerprint, as a {@link Sought.Print} has them. */
  public String high() {
    return Fingerprints.high(Fingerprints.of(salt, key));
  }

  /** Unsigned. */
  public String low() {
    return Fingerprints.low(Fingerprints.of(salt, key));
  }

  /**
   * Reports the unmasked rows of the taken files that have one of the keys.
   *
   * @param keys a relation with the key's columns
   * @param tag SQL over it, for the number by which a hit names its key
   */
  public void find(String keys, String tag, FileHit hit) {
    if (!taken.isEmpty() || (takesBundled && bundled.rest().size() < candidates.size())) {
      printsOf(keys, tag, hit);
    }
  }

  /** As {@link #find}, and gives the fingerprint of each row of the keys. */
  public List<Sought.Print> printsOf(String keys, String tag, FileHit hit) {
    KeyPartitions partitions = KeyPartitions.of(table, key);
    List<Integer> probed =
        ready.stream()
            .filter(part -> !index.limits().weighs() || isLarge(part.file()))
            .map(Part::file)
            .toList();
    Map<Integer, Long> partitionOf =
        index.limits().weighs() && keyCount * probed.size() < LEAST_PROBES_BY_PARTITION
            ? Map.of()
            : partitions.ofFiles(scans.session(), probed);
    String ofKeys =
        fingerprints().ofKeys(keys, tag, partitionOf.isEmpty() ? "0" : partitions.ofKey());
    return search(List.of(ofKeys), new ArrayList<>(), partitionOf, hit);
  }

  /** As {@link #find}. False, with nothing done, if their fingerprints have another salt. */
  public boolean find(FewKeys keys, FileHit hit) {
    if (!keys.salt().equals(salt)) {
      return false;
    }
    search(List.of(), keys.prints(), Map.of(), hit);
    return true;
  }

  /** Indexes a new file whose rows have these fingerprints, so that no run has to read them. */
  public void adopt(DataFile file, List<Sought.Print> rows) {
    if (file.stats().records().orElse(-1) != rows.size()
        || rows.size() > index.limits().segmentRows()) {
      return;
    }
    Segment.Builder segment = new Segment.Builder(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      segment.add(row, rows.get(row).high(), rows.get(row).low());
    }
    index.keepOnHeap(SegmentKey.of(salt, table.table(), signature, file, 0, rows.size()), segment);
  }

  /**
   * Indexes files into which some of the table's were compacted, if this process has searched it
   * more than once. The next run would else read them, and perhaps the one after it too.
   */
  public void extendTo(FileSet heirs) {
    if (isWarm && heirs.equals(table.with(heirs.files()))) {
      List<Integer> all = IntStream.range(0, heirs.files().size()).boxed().toList();
      IndexSearch next = new IndexSearch(scans, heirs, key, owned, all);
      next.take(0);
      next.search(List.of(), new ArrayList<>(), Map.of(), (print, file, row) -> {});
    }
  }

  /**
   * Seeks the fingerprints, to which the queries first add theirs.
   *
   * @param partitionOf by place, for the files in which only one partition's keys are sought
   */
  private List<Sought.Print> search(
      List<String> ofKeys, List<Sought.Print> prints, Map<Integer, Long> partitionOf, FileHit hit) {
    List<Part> batch = nextBatch();
    List<Segment.Builder> built = fingerprints().read(ofKeys, keyCount, batch, prints);
    Sought sought = new Sought(prints);
    if (takesBundled) {
      bundled.search(sought, (print, file, row) -> unmasked(file, hit).found(print, row));
    }
    LongFunction<Sought> inPartition = partitionOf.isEmpty() ? any -> sought : sought.byPartition();
    for (Part part : ready) {
      Long partition = partitionOf.get(part.file());
      Sought there = partition == null ? sought : inPartition.apply(partition);
      if (!index.search(part.key(), onHeap.test(part.key()), there, unmasked(part.file(), hit))) {
        missing.add(part);
        onDisk.addAll(index.fitOnDisk(List.of(part.key())));
      }
    }
    do {
      for (int i = 0; i < batch.size(); i++) {
        SegmentKey segment = batch.get(i).key();
        index.add(
            segment,
            built.get(i),
            onHeap.test(segment),
            onDisk.contains(segment),
            sought,
            unmasked(batch.get(i).file(), hit));
      }
      built.clear();
      batch = nextBatch();
      built = fingerprints().read(List.of(), keyCount, batch, prints);
    } while (!batch.isEmpty());
    index
        .bundles(subject())
        .gather(
            taken.stream()
                .mapToObj(this::segments)
                .filter(parts -> parts.size() == 1)
                .map(parts -> parts.get(0))
                .toList());
    return prints;
  }

  /** Starts over with the files that have all their segments, and returns those that could. */
  private List<Integer> takeIndexed(List<Integer> files) {
    taken.clear();
    ready.clear();
    List<Integer> lacking = new ArrayList<>();
    for (int file : files) {
      List<SegmentKey> segments = segments(file);
      if (segments.isEmpty()) {
        continue;
      }
      if (indexed.get(file) || segments.stream().allMatch(index::has)) {
        taken.set(file);
        segments.forEach(segment -> ready.add(new Part(file, segment)));
      } else {
        lacking.add(file);
      }
    }
    return lacking;
  }

  /** A segment that is stored pays in the next run, and one on the heap if this process goes on. */
  private List<Integer> deserving(List<Integer> lacking, long keys) {
    onDisk.addAll(index.fitOnDisk(segments(lacking).stream().filter(s -> !index.has(s)).toList()));
    isWarm = index.wasProbedBefore(subject());
    List<Integer> deserving = new ArrayList<>();
    for (int file : lacking) {
      List<SegmentKey> segments = segments(file);
      boolean isStored = segments.stream().allMatch(s -> onDisk.contains(s) || index.has(s));
      boolean isAgain = isLarge(file) ? index.wasProbedBefore(segments.get(0)) : isWarm;
      if ((isStored && (keys * LEAST_ROWS_PER_KEY <= rows(file) || !index.limits().weighs()))
          || (isAgain && segments.stream().allMatch(onHeap))) {
        deserving.add(file);
      }
    }
    return deserving;
  }

  /** As many whole files as make a segment, or one segment of a larger file. */
  private List<Part> nextBatch() {
    int count = 0;
    for (long room = index.limits().segmentRows(); count < missing.size(); count++) {
      room -= rows(missing.get(count).file());
      if (room < 0 && count > 0) {
        break;
      }
    }
    List<Part> batch = List.copyOf(missing.subList(0, count));
    missing.subList(0, count).clear();
    return batch;
  }

  private Sought.Hit unmasked(int file, FileHit hit) {
    return (print, row) -> {
      if (!masks.computeIfAbsent(file, this::maskOf).contains(row)) {
        hit.found(print, file, row);
      }
    };
  }

  private RoaringBitmap maskOf(int file) {
    return scans.masks().of(table.table(), file(file));
  }

  /** All that decides which values are read for a column. */
  private static String describe(SchemaField field) {
    return String.join(
        " ",
        Sql.name(field.name()),
        Sql.name(field.physicalName()),
        field.id() + " " + field.isPartition() + " " + field.writerZone(),
        field.type().sql(),
        "(" + Sql.each(field.members(), IndexSearch::describe) + ")");
  }

  private SegmentKey subject() {
    return SegmentKey.subject(salt, table.table(), signature);
  }

  private List<SegmentKey> segments(List<Integer> files) {
    List<SegmentKey> all = new ArrayList<>(files.size());
    files.forEach(file -> all.addAll(segments(file)));
    return all;
  }

  private List<SegmentKey> segments(int file) {
    return segmentsByFile.computeIfAbsent(file, this::cut);
  }

  /** None for a file whose rows the log does not count. */
  private List<SegmentKey> cut(int file) {
    long rows = rows(file);
    int most = index.limits().segmentRows();
    List<SegmentKey> segments = new ArrayList<>(1);
    for (long first = 0; first < rows; first += most) {
      int count = (int) Math.min(most, rows - first);
      segments.add(SegmentKey.of(salt, table.table(), signature, file(file), (int) first, count));
    }
    return segments;
  }

  private boolean isLarge(int file) {
    return rows(file) >= index.limits().leastRows();
  }

  /** Negative if unknown, or too many to number. */
  private long rows(int file) {
    long rows = file(file).stats().records().orElse(-1);
    return rows > Integer.MAX_VALUE ? -1 : rows;
  }

  private DataFile file(int place) {
    return table.files().get(place);
  }

  private Fingerprints fingerprints() {
    return new Fingerprints(scans, table, key, owned, salt);
  }
}

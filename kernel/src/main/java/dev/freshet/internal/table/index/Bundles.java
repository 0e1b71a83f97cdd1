package dev.freshet.internal.table.index;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Joins the segments of a table's small files on the heap, so that a key takes one probe for
 * thousands of them. A bundle is a segment whose rows are numbered through. Thread-safe.
 */
public final class Bundles {
  private static final int LEAST_MEMBERS = 32;
  private static final int ABSENT = -1;

  /** What the bundles hold of some files. It keeps them from leaving the heap. */
  public static final class Claim {
    private final Map<Bundle, Optional<Use>> uses = new HashMap<>();
    private final List<Integer> rest = new ArrayList<>();

    /** The places of the files that are in no bundle. */
    public List<Integer> rest() {
      return rest;
    }

    /** The room that its bundles take. */
    public long bytes() {
      return uses.values().stream()
          .flatMap(Optional::stream)
          .mapToLong(use -> use.segment.bytes().length)
          .sum();
    }

    public void search(Sought sought, FileHit hit) {
      uses.values().forEach(use -> use.ifPresent(some -> some.search(sought, hit)));
    }
  }

  /** A bundle's segment, and for each member the place of its file among those of a search. */
  private static final class Use {
    final Bundle bundle;
    final Segment segment;
    final int[] places;

    Use(Bundle bundle, Segment segment) {
      this.bundle = bundle;
      this.segment = segment;
      this.places = new int[bundle.firstRows.length];
      Arrays.fill(places, ABSENT);
    }

    void search(Sought sought, FileHit hit) {
      segment.search(
          sought,
          (print, row) -> {
            int found = Arrays.binarySearch(bundle.firstRows, row);
            int member = found < 0 ? -found - 2 : found;
            if (places[member] != ABSENT) {
              hit.found(print, places[member], row - bundle.firstRows[member]);
            }
          });
    }
  }

  private static final class Bundle {
    final SegmentKey key;
    final int[] firstRows;

    Bundle(SegmentKey key, int[] firstRows) {
      this.key = key;
      this.firstRows = firstRows;
    }
  }

  private record Member(
      long size, long modifiedMillis, Map<String, String> partition, Bundle bundle, int number) {
    boolean is(DataFile file) {
      return size == file.size()
          && modifiedMillis == file.modifiedMillis()
          && partition.equals(file.partition());
    }
  }

  private final Map<String, Member> byPath = new ConcurrentHashMap<>();
  private final Cache<SegmentKey, Segment> onHeap;
  private final IndexLimits limits;

  Bundles(Cache<SegmentKey, Segment> onHeap, IndexLimits limits) {
    this.onHeap = onHeap;
    this.limits = limits;
  }

  /** Finds the bundles of the files at some places. */
  public Claim claim(List<DataFile> files, List<Integer> places) {
    Claim claim = new Claim();
    for (Integer place : places) {
      DataFile file = files.get(place);
      Member member = byPath.get(file.path());
      Optional<Use> use =
          member == null || !member.is(file)
              ? Optional.empty()
              : claim.uses.computeIfAbsent(
                  member.bundle(),
                  bundle -> onHeap.find(bundle.key).map(segment -> new Use(bundle, segment)));
      if (member != null && use.isPresent()) {
        use.get().places[member.number()] = place;
      } else {
        claim.rest.add(place);
      }
    }
    return claim;
  }

  /** Bundles those of these segments, each of a whole file, that are small, if they are many. */
  public void gather(List<SegmentKey> wholeFiles) {
    Map<SegmentKey, Segment> members = new HashMap<>();
    long rows = 0;
    for (SegmentKey key : wholeFiles) {
      if (limits.weighs() && key.rows() >= limits.leastRows()) {
        continue;
      }
      if (rows + key.rows() > limits.segmentRows()) {
        join(members);
        members.clear();
        rows = 0;
      }
      Optional<Segment> segment = onHeap.find(key);
      if (segment.isPresent()) {
        members.put(key, segment.get());
        rows += key.rows();
      }
    }
    join(members);
  }

  private void join(Map<SegmentKey, Segment> members) {
    if (members.size() < (limits.weighs() ? LEAST_MEMBERS : 2)) {
      return;
    }
    List<SegmentKey> keys = List.copyOf(members.keySet());
    int rows = keys.stream().mapToInt(SegmentKey::rows).sum();
    Bundle bundle =
        new Bundle(keys.get(0).ofOther(UUID.randomUUID().toString(), rows), new int[keys.size()]);
    Segment.Builder all = new Segment.Builder(rows);
    for (int number = 0, first = 0; number < keys.size(); number++) {
      bundle.firstRows[number] = first;
      first = requireNonNull(members.get(keys.get(number))).addTo(all, first);
    }
    Segment joined = all.build(0);
    keys.forEach(onHeap::remove);
    onHeap.put(bundle.key, joined);
    byPath.values().removeIf(member -> !onHeap.has(member.bundle().key));
    for (int number = 0; number < keys.size(); number++) {
      SegmentKey key = keys.get(number);
      byPath.put(
          key.path(),
          new Member(key.size(), key.modifiedMillis(), key.partition(), bundle, number));
    }
  }
}

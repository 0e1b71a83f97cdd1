package dev.freshet.internal.storage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A set of byte positions, as sorted half-open ranges that do not touch. Immutable. */
final class ByteRanges {
  static final ByteRanges NONE = new ByteRanges(List.of());

  record Range(long start, long end) {
    long length() {
      return end - start;
    }
  }

  private final List<Range> ranges;

  private ByteRanges(List<Range> ranges) {
    this.ranges = ranges;
  }

  static ByteRanges of(long start, long end) {
    return of(List.of(new Range(start, end)));
  }

  static ByteRanges of(List<Range> ranges) {
    return joined(ranges, 0);
  }

  boolean isEmpty() {
    return ranges.isEmpty();
  }

  long bytes() {
    return ranges.stream().mapToLong(Range::length).sum();
  }

  ByteRanges plus(ByteRanges other) {
    return of(Stream.concat(ranges.stream(), other.ranges.stream()).toList());
  }

  ByteRanges minus(ByteRanges other) {
    List<Range> left = new ArrayList<>();
    int next = 0;
    for (Range range : ranges) {
      long start = range.start();
      while (next < other.ranges.size() && other.ranges.get(next).end() <= start) {
        next++;
      }
      for (int i = next;
          i < other.ranges.size() && other.ranges.get(i).start() < range.end();
          i++) {
        left.add(new Range(start, other.ranges.get(i).start()));
        start = other.ranges.get(i).end();
      }
      left.add(new Range(start, range.end()));
    }
    return of(left);
  }

  /** Requests that cover the set: a small gap costs less than a request, a long range is cut. */
  List<Range> requests(long widestGap, long longest) {
    List<Range> requests = new ArrayList<>();
    for (Range range : joined(ranges, widestGap).ranges) {
      for (long start = range.start(); start < range.end(); start += longest) {
        requests.add(new Range(start, Math.min(range.end(), start + longest)));
      }
    }
    return requests;
  }

  private static ByteRanges joined(List<Range> ranges, long widestGap) {
    List<Range> joined = new ArrayList<>();
    for (Range range :
        ranges.stream()
            .filter(r -> r.length() > 0)
            .sorted(Comparator.comparingLong(Range::start))
            .toList()) {
      int last = joined.size() - 1;
      if (last >= 0 && range.start() <= joined.get(last).end() + widestGap) {
        joined.set(
            last,
            new Range(joined.get(last).start(), Math.max(joined.get(last).end(), range.end())));
      } else {
        joined.add(range);
      }
    }
    return new ByteRanges(joined);
  }
}

package dev.freshet.acceptance;

import dev.freshet.Extract;
import dev.freshet.Interval;
import dev.freshet.Source;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A source of meter readings that is asked one interval at a time, and can be made to fail. */
final class Vendor {
  record Reading(String org, Instant flowtime, long kwh) {}

  final List<Reading> readings = new CopyOnWriteArrayList<>();
  final List<Interval> asked = new CopyOnWriteArrayList<>();

  /** Such a fetch dies after half of its rows. */
  volatile Predicate<Interval> dies = interval -> false;

  static Instant day(String date) {
    return Instant.parse(date + "T00:00:00Z");
  }

  /** Adds readings at equal steps through each day, the first at midnight. */
  Vendor with(String org, String from, String until, int perDay) {
    readings.addAll(
        Stream.iterate(day(from), day(until)::isAfter, time -> time.plusSeconds(86_400 / perDay))
            .map(time -> new Reading(org, time, 1))
            .toList());
    return this;
  }

  Source source() {
    return Source.of(Extract.perInterval(this::fetch));
  }

  List<Reading> within(Interval interval) {
    return readings.stream()
        .filter(
            reading ->
                !reading.flowtime().isBefore(interval.from())
                    && reading.flowtime().isBefore(interval.until()))
        .filter(
            reading -> interval.scope().getOrDefault("org", reading.org()).equals(reading.org()))
        .toList();
  }

  static List<String> text(Collection<Reading> readings) {
    return readings.stream()
        .map(
            reading ->
                reading.org() + "|" + reading.flowtime().toEpochMilli() + "|" + reading.kwh())
        .sorted()
        .toList();
  }

  /** A target's rows, in the form of {@link #text}. */
  static List<String> stored(Path target) {
    TestTable table = TestTable.at(target);
    return table.version() < 0 || table.files().isEmpty()
        ? List.of()
        : table.rows("org, epoch_ms(flowtime), kwh");
  }

  private Extract fetch(Interval interval) {
    asked.add(interval);
    List<Reading> rows = within(interval);
    if (!dies.test(interval)) {
      return Extract.records(Reading.class, rows);
    }
    return Extract.records(
        Reading.class,
        () ->
            IntStream.rangeClosed(0, rows.size())
                .mapToObj(
                    i -> {
                      if (i == rows.size() / 2) {
                        throw new IllegalStateException("the vendor hung up");
                      }
                      return rows.get(i);
                    })
                .iterator());
  }
}

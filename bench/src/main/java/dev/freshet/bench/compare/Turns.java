package dev.freshet.bench.compare;

import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes contenders through the same {@code tail} changes in turns, each on its own tables, so that
 * a drift in the machine's speed affects all alike. It closes the contenders.
 */
final class Turns implements AutoCloseable {
  private record Entry(String name, Contender contender, Lake lake, Trial trial) {}

  private final int changes;
  private final List<Entry> entries = new ArrayList<>();

  Turns(int changes) {
    this.changes = changes;
  }

  Turns add(Workload workload, Contender contender) {
    return add(contender.name(), workload, Layout.PLAIN, contender);
  }

  Turns add(String name, Workload workload, Layout layout, Contender contender) {
    Lake lake = workload.loaded(layout, Change.TAIL, changes, 0);
    entries.add(new Entry(name, contender, lake, new Trial(workload, contender)));
    contender.open(lake);
    return this;
  }

  /** The changes before the timed ones warm up. */
  List<Series> timeLast(int timed) {
    for (int left = changes; left > 0; left--) {
      for (Entry entry : entries) {
        entry.trial().step(entry.lake(), left <= timed);
      }
    }
    return entries.stream()
        .map(entry -> entry.trial().checkTarget(entry.lake()).series().named(entry.name()))
        .toList();
  }

  @Override
  public void close() {
    entries.stream().map(Entry::contender).distinct().forEach(Contender::close);
    entries.forEach(entry -> entry.lake().close());
  }
}

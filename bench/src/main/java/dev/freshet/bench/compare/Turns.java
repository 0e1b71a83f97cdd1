package dev.freshet.bench.compare;

import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Takes contenders through the same {@code tail} changes in turns, each on its own tables, so that
 * a drift in the machine's speed affects all alike. It closes the contenders.
 */
final class Turns implements AutoCloseable {
  private static final int WARM_UPS_OF_A_SLOW_ONE = 4;

  private record Entry(String name, Contender contender, Lake lake, Trial trial, boolean isSlow) {}

  private final int changes;
  private final List<Entry> entries = new ArrayList<>();

  Turns(int changes) {
    this.changes = changes;
  }

  Turns add(Workload workload, Contender contender) {
    return add(contender.name(), workload, Layout.PLAIN, contender);
  }

  Turns add(String name, Workload workload, Layout layout, Contender contender) {
    return add(name, workload, layout, contender, false);
  }

  /** One that takes seconds joins just before the timed turns, with one run for all until then. */
  Turns addSlow(Workload workload, Layout layout, Contender contender) {
    return add(contender.name(), workload, layout, contender, true);
  }

  private Turns add(
      String name, Workload workload, Layout layout, Contender contender, boolean isSlow) {
    Lake lake = workload.loaded(layout, Change.TAIL, changes, 0);
    entries.add(new Entry(name, contender, lake, new Trial(workload, contender), isSlow));
    contender.open(lake);
    return this;
  }

  /** The changes before the timed ones warm up. */
  List<Series> timeLast(int timed) {
    int joining = Math.min(changes, timed + WARM_UPS_OF_A_SLOW_ONE);
    // A run suffers from the one before it, so none may always follow the same.
    Random random = new Random(1);
    List<Entry> order = new ArrayList<>(entries);
    for (int left = changes; left > 0; left--) {
      Collections.shuffle(order, random);
      for (Entry entry : order) {
        if (!entry.isSlow() || left < joining) {
          entry.trial().step(entry.lake(), 1, left <= timed);
        } else if (left == joining) {
          entry.trial().step(entry.lake(), changes - joining + 1, false);
        }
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

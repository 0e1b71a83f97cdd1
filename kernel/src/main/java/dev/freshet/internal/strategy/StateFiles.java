package dev.freshet.internal.strategy;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.SideWrite;
import dev.freshet.internal.view.node.StateTable;
import dev.freshet.internal.view.node.States;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Edit;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes what one step has done to a view's states, if possible while the target is written. */
public final class StateFiles implements AutoCloseable {
  /** More keep all threads busy by themselves. */
  private static final long MOST_ROWS_BESIDE = 100_000;

  private record Written(Map<String, List<DataFile>> files, long bytesRead) {}

  private final Function<Session, Scans> scansOf;
  private final ViewStates stored;
  private final States states;
  private final NewFiles made;
  private @Nullable SideWrite<Written> beside;

  public StateFiles(
      ViewStates stored, States states, NewFiles made, Function<Session, Scans> scansOf) {
    this.scansOf = scansOf;
    this.stored = stored;
    this.states = states;
    this.made = made;
  }

  /** Begins to write small edits. The step must have done all that it will do to the states. */
  public void begin() {
    Map<String, StateTable.Edited> edits = states.edits();
    if (edits.values().stream().allMatch(StateTable.Edited::isShared)
        && edits.values().stream().anyMatch(state -> !state.edit().equals(Edit.none()))
        && edits.values().stream().mapToLong(StateTable.Edited::addedRows).sum() <= MOST_ROWS_BESIDE
        && stored.scans().session().hasRoomBeside()) {
      beside =
          new SideWrite<>(
              stored.scans().session(),
              made,
              (side, own) -> {
                Scans scans = scansOf.apply(side);
                return new Written(
                    new ViewStates(scans, stored.table(), stored.recorded()).stage(edits, own),
                    side.bytesRead());
              });
    }
  }

  /** All files of each state that the step has opened. */
  public Map<String, List<DataFile>> finish(Journal journal) {
    if (beside == null) {
      return stored.stage(states.edits(), made);
    }
    Written written = beside.take();
    journal.read(written.bytesRead());
    return written.files();
  }

  @Override
  public void close() {
    if (beside != null) {
      beside.close();
    }
  }
}

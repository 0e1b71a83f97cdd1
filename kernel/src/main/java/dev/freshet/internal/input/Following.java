package dev.freshet.internal.input;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides what a run follows, and when it must resync. It reads nothing.
 *
 * @param pipeline names the pipeline in errors
 * @param recomputes whether the strategy can have its stored rows computed anew
 * @param resyncs whether a snapshot may make up for lost history
 * @param unrestated the lookups whose revisions apply to new rows only
 * @param hasSource whether one input orders the loads
 */
public record Following(
    String pipeline,
    Feed feed,
    boolean recomputes,
    boolean resyncs,
    Set<String> unrestated,
    boolean hasSource) {
  /** How much of an input's changes {@link #decide} and the view need. */
  public Movement.Detail detailOf(String input) {
    if (input.equals(Inputs.SOURCE)) {
      return keepsCommitsApart() ? Movement.Detail.EACH_COMMIT : Movement.Detail.NET;
    }
    if (!restates(input)) {
      return Movement.Detail.NONE;
    }
    // A revision that cancels out must not count as a load, nor bring a recompute.
    return keepsCommitsApart() || feed == Feed.WHOLE ? Movement.Detail.SUMMED : Movement.Detail.NET;
  }

  public boolean keepsCommitsApart() {
    return hasSource && (feed == Feed.PER_COMMIT || feed == Feed.COMMIT_ORDER);
  }

  public boolean restates(String lookup) {
    return (recomputes || !hasSource) && !unrestated.contains(lookup);
  }

  /** A restated old event would look like the newest one, so commit order allows no tracing. */
  public boolean traces() {
    return !hasSource || feed != Feed.COMMIT_ORDER;
  }

  /**
   * The way from the recorded pins to the new ones.
   *
   * @param stale the lookups that were not restated when the stored rows were computed
   * @param clockMoves whether the SQL notices that the time has moved on
   * @throws FreshetException {@code HISTORY_GONE} if that would take a resync that is not allowed
   */
  public Advance decide(Map<String, Movement> movements, Set<String> stale, boolean clockMoves) {
    for (Movement movement : movements.values()) {
      if (movement instanceof Movement.Lost lost) {
        return afterLoss(lost.reason());
      }
    }
    Optional<String> drift = drift(movements);
    if (drift.isPresent() && recomputes) {
      return Advance.Resync.forced(drift.get());
    }
    Map<String, InputChange> changes = new LinkedHashMap<>();
    for (Map.Entry<String, Movement> input : movements.entrySet()) {
      String name = input.getKey();
      if (stale.contains(name) && restates(name)) {
        return Advance.Resync.forced("the lookup '" + name + "' was not restated until now");
      }
      if (input.getValue() instanceof Movement.Moved moved && !moved.change().isEmpty()) {
        changes.put(name, moved.change());
      }
    }
    if (!traces() && (clockMoves || !Set.of(Inputs.SOURCE).containsAll(changes.keySet()))) {
      return Advance.Resync.forced(
          "its events are ordered by commit, and %s has changed"
              .formatted(clockMoves ? "the clock" : "a lookup"));
    }
    if (changes.isEmpty() && !clockMoves) {
      return new Advance.Unchanged(
          !movements.values().stream().allMatch(Movement.Still.class::isInstance));
    }
    return feed == Feed.WHOLE
        ? Advance.Resync.planned("its strategy takes the whole output")
        : new Advance.Changes(changes);
  }

  /** Why stored rows may differ from what the SQL would now give for them. */
  public static Optional<String> drift(Map<String, Movement> movements) {
    for (Movement movement : movements.values()) {
      if (movement instanceof Movement.Moved moved && moved.drift().isPresent()) {
        return moved.drift();
      }
    }
    return Optional.empty();
  }

  private Advance afterLoss(String reason) {
    if (!resyncs) {
      throw new FreshetException(
          ErrorCode.HISTORY_GONE,
          pipeline + " cannot go on: " + reason + ".",
          "Nothing was written. Run 'rebuild' to compare the target with the source as it is now, with --accept-change to keep rows that the source no longer has in a history.");
    }
    return Advance.Resync.forced(reason);
  }
}

package dev.freshet.internal.view.node;

import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Input;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Ends a step early when its reads turn out to cost about as much as a recompute. Only the change's
 * values tell how much of an input they rule out, so this cannot be known before the step begins.
 */
public final class ReadBudget {
  private final long free;
  private final LongSupplier recompute;
  private final Set<String> repeated;
  private final BooleanSupplier takesOnePass;
  private final double mostRead;
  private final double mostWasted;
  private long spent;

  /**
   * A budget for one step.
   *
   * @param spent the bytes of the changes themselves
   * @param free up to here, nothing is weighed
   * @param recompute the bytes that a recompute reads
   * @param repeated the inputs that a step is likely to read again and again
   * @param takesOnePass whether it reads each other input once and keeps few of its rows, which is
   *     no dearer than a recompute even if it skips nothing
   * @param mostRead the share of those that a step may read
   * @param mostWasted the share past which it is too late to turn back
   */
  public ReadBudget(
      long spent,
      long free,
      LongSupplier recompute,
      Set<String> repeated,
      BooleanSupplier takesOnePass,
      double mostRead,
      double mostWasted) {
    this.takesOnePass = takesOnePass;
    this.repeated = repeated;
    this.spent = spent;
    this.free = free;
    this.recompute = recompute;
    this.mostRead = mostRead;
    this.mostWasted = mostWasted;
  }

  public static ReadBudget unlimited() {
    return new ReadBudget(0, Long.MAX_VALUE, () -> Long.MAX_VALUE, Set.of(), () -> false, 1, 0);
  }

  /** Called before each read. */
  void spend(String name, Input input, List<Bounds> anyOf) {
    if (free == Long.MAX_VALUE) {
      return;
    }
    long before = spent;
    spent += input.bytesWithin(anyOf);
    if (spent > free) {
      long all = recompute.getAsLong();
      boolean isEarly = before <= mostWasted * all;
      boolean willRecur = repeated.contains(name) && spent - before > mostRead * all;
      if ((spent > mostRead * all && isEarly && !takesOnePass.getAsBoolean()) || willRecur) {
        throw new BetterRecomputed(BetterRecomputed.SCATTERED);
      }
    }
  }
}

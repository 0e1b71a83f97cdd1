package dev.freshet.internal.view.node;

/** Unwinds work on changes, which has left nothing that lasts, so that the run can recompute. */
public final class BetterRecomputed extends RuntimeException {
  public static final String SCATTERED = "the rows that join the changes lie all over their tables";

  private static final long serialVersionUID = 1L;

  private final String reason;

  /** The reason is a clause that can follow "because". */
  public BetterRecomputed(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}

package dev.freshet.spi;

import org.jspecify.annotations.Nullable;

/** Every failure that Freshet reports. The message gives the problem, the cause and the remedy. */
public final class FreshetException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;
  private final String detail;

  /**
   * A failure that Freshet found itself.
   *
   * @param problem what is wrong and why, starting in lower case
   * @param remedy what the user can do, in whole sentences
   */
  public FreshetException(ErrorCode code, String problem, String remedy) {
    this(code, problem, remedy, null);
  }

  /** A failure that another one caused. */
  public FreshetException(
      ErrorCode code, String problem, String remedy, @Nullable Throwable cause) {
    super(code.name() + ": " + problem + "\n" + remedy, cause);
    this.code = code;
    this.detail = problem + "\n" + remedy;
  }

  /** The stable code. */
  public ErrorCode code() {
    return code;
  }

  /** The message without the code. */
  public String detail() {
    return detail;
  }
}

package dev.freshet.cli;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;

/** How a command ended. A later constant outranks an earlier one when pipelines differ. */
enum ExitStatus {
  DONE(0),
  DIFFERS(3),
  TRY_AGAIN(75),
  FAILED(1),
  BAD_USAGE(2);

  private final int code;

  ExitStatus(int code) {
    this.code = code;
  }

  /** A skipped pipeline adds nothing: the one that it waits for has set the status. */
  static ExitStatus of(FreshetException failure) {
    if (failure.code().equals(ErrorCode.UPSTREAM_FAILED)) {
      return TRY_AGAIN;
    }
    return switch (failure.code().kind()) {
      case USAGE -> BAD_USAGE;
      case FAILED -> FAILED;
      case RETRYABLE -> TRY_AGAIN;
    };
  }

  ExitStatus and(ExitStatus other) {
    return compareTo(other) >= 0 ? this : other;
  }

  int code() {
    return code;
  }
}

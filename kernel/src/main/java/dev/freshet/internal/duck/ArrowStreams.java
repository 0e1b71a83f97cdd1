package dev.freshet.internal.duck;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;

/** Takes rows over Arrow's C interface, with no copy on the heap. */
public final class ArrowStreams {
  private static final String STREAM_CLASS = "org.apache.arrow.c.ArrowArrayStream";

  private ArrowStreams() {}

  /** Drains the stream into a temporary table, and returns the table's name. */
  public static String materialize(Session session, Object stream) {
    if (!stream.getClass().getName().equals(STREAM_CLASS)) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "Extract.arrow was given a " + stream.getClass().getName() + ".",
          "Pass an " + STREAM_CLASS + ", as Data.exportArrayStream fills.");
    }
    String view = session.newName();
    session.connection().registerArrowStream(view, stream);
    return session.materialize("select * from " + view);
  }
}

package dev.freshet.cli.start;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.util.concurrent.Semaphore;
import org.slf4j.LoggerFactory;

/** Starts the slow libraries on another core while the arguments and the pipeline are read. */
public final class Preload {
  /** Set where DuckDB's library is unpacked already. An early exit would leave half a copy. */
  static final String PROPERTY = "freshet.preload";

  private static final Semaphore NATIVE_CODE = new Semaphore(1);

  private Preload() {}

  public static void begin() {
    if (Boolean.getBoolean(PROPERTY)) {
      NATIVE_CODE.acquireUninterruptibly();
      Thread thread = new Thread(Preload::load, "freshet-preload");
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** Two threads that initialize the driver's classes in different orders could deadlock. */
  public static void awaitDriver() {
    NATIVE_CODE.acquireUninterruptibly();
    NATIVE_CODE.release();
  }

  private static void load() {
    try {
      try {
        Class.forName("org.duckdb.DuckDBDriver");
        Class.forName("org.duckdb.DuckDBNative");
      } finally {
        NATIVE_CODE.release();
      }
      ObjectMapper json = new ObjectMapper();
      json.writeValue(Writer.nullWriter(), json.readTree("{\"a\": [1, \"b\"]}"));
    } catch (ClassNotFoundException | IOException | LinkageError e) {
      LoggerFactory.getLogger(Preload.class)
          .debug("The engine will meet this again, and report it", e);
    }
  }
}

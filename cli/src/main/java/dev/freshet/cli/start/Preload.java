package dev.freshet.cli.start;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.slf4j.LoggerFactory;

/** Starts the slow libraries on another core while the arguments and the pipeline are read. */
public final class Preload {
  /** Set where DuckDB's library is unpacked already. An early exit would leave half a copy. */
  static final String PROPERTY = "freshet.preload";

  /** Names the list of the classes in the JVM's archive, in the order of their first use. */
  static final String CLASSES = "freshet.preload.classes";

  /** One runs the command, and one compiles it. */
  private static final int CORES_IN_USE = 2;

  private static final Semaphore NATIVE_CODE = new Semaphore(1);

  private record Sample(UUID id) {}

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
        spareTheRecorder();
        Class.forName("org.duckdb.DuckDBDriver");
        Class.forName("org.duckdb.DuckDBNative");
      } finally {
        NATIVE_CODE.release();
      }
      ObjectMapper json = new ObjectMapper();
      json.writeValue(Writer.nullWriter(), json.readTree("{\"a\": [1, \"b\"]}"));
      // The first random id sets up the security providers, and the first record its methods.
      json.writeValue(Writer.nullWriter(), new Sample(UUID.randomUUID()).hashCode());
      String classes = System.getProperty(CLASSES);
      if (classes != null && Runtime.getRuntime().availableProcessors() > CORES_IN_USE) {
        loadAhead(Path.of(classes));
      }
    } catch (ReflectiveOperationException | IOException | LinkageError e) {
      LoggerFactory.getLogger(Preload.class)
          .debug("The engine will meet this again, and report it", e);
    }
  }

  /**
   * The driver would set up Java's flight recorder for one event, which takes a tenth of a short
   * run. It has no setting for that, so it is told that this has been done.
   */
  static void spareTheRecorder() throws ReflectiveOperationException {
    Field done = Class.forName("org.duckdb.DuckDBMemoryMonitor").getDeclaredField("initialized");
    done.setAccessible(true);
    done.setBoolean(null, true);
  }

  /** None is initialized here, so this runs no code and can hold up no other thread for long. */
  private static void loadAhead(Path list) throws IOException, ClassNotFoundException {
    for (String name : Files.readAllLines(list)) {
      Class.forName(name, false, Preload.class.getClassLoader());
    }
  }
}

package dev.freshet.internal.inspect;

import static java.util.Objects.requireNonNull;

import dev.freshet.Rows;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are read on demand, each time in a session of their own.
 *
 * @param relation sets the session up, and gives the relation to read
 */
record LazyRows(Database database, List<String> columns, Function<Session, String> relation)
    implements Rows {
  /** Binds the relation at once, so that a mistake shows before any output is opened. */
  static Rows of(Database database, Function<Session, String> relation) {
    try (Session session = database.open()) {
      List<String> columns =
          session.describe(relation.apply(session)).stream().map(Field::name).toList();
      return new LazyRows(database, columns, relation);
    }
  }

  @Override
  public void forEach(Consumer<List<@Nullable Object>> action) {
    try (Session session = database.open()) {
      session.forEach(
          "select * from " + relation.apply(session), row -> action.accept(row.values()));
    }
  }

  @Override
  public void write(Format format, OutputStream out) {
    try (Session session = database.open()) {
      Export.write(session, relation.apply(session), format, out);
    } catch (IOException | UncheckedIOException e) {
      throw notWritten("the rows", e);
    }
  }

  @Override
  public void write(Format format, Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(file)) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "the output " + file + " is a folder, or lies in one that does not exist.",
          "Name a file in an existing folder.");
    }
    try {
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        // A pipe or a device must be written to, not replaced.
        writeDirectly(format, file);
      } else {
        replace(format, Files.exists(file) ? file.toRealPath() : file);
      }
    } catch (IOException e) {
      throw notWritten(file.toString(), e);
    }
  }

  private void replace(Format format, Path file) throws IOException {
    Path draft = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      writeDirectly(format, draft);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private void writeDirectly(Format format, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      write(format, out);
    }
  }

  private static FreshetException notWritten(String what, Exception failure) {
    Throwable cause =
        failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
    if (Thread.currentThread().isInterrupted()) {
      return Failures.interrupted();
    }
    String reason =
        cause instanceof AccessDeniedException
            ? "permission denied"
            : String.valueOf(requireNonNull(cause).getMessage());
    return new FreshetException(
        reason.contains("No space left") ? ErrorCode.DISK_FULL : ErrorCode.STORAGE_FAILED,
        what + " could not be written: " + reason + ".",
        "Check the output's permissions and its free space.",
        cause);
  }
}

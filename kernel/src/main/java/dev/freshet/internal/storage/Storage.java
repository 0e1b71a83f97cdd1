package dev.freshet.internal.storage;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Every access to a table's or an extract's files. Thread-safe. A missing file is a {@link
 * java.nio.file.NoSuchFileException}.
 */
public interface Storage extends AutoCloseable {
  /** A smaller remote file comes whole: one request, where a footer and columns are two or more. */
  long SMALL_FILE_BYTES = 1 << 20;

  Optional<FileInfo> stat(String file) throws IOException;

  /** The files directly in a folder whose names sort at or after {@code from}, in that order. */
  List<FileInfo> list(String folder, String from) throws IOException;

  /** All files below a folder, in no order. A missing folder has none. */
  List<FileInfo> walk(String folder) throws IOException;

  byte[] read(String file) throws IOException;

  /** Exactly {@code length} bytes, else an {@link java.io.EOFException}. */
  byte[] read(String file, long offset, int length) throws IOException;

  /**
   * Makes a file appear whole, only if there is none.
   *
   * @throws java.nio.file.FileAlreadyExistsException if there is one
   */
  void create(String file, byte[] content) throws IOException;

  /** Makes a file appear whole, in place of any that is there. */
  void replace(String file, byte[] content) throws IOException;

  /** Removes a file, if it is there. */
  void delete(String file) throws IOException;

  /**
   * The local folder in which to make files for a table, chosen so that {@link #publish} is cheap.
   * It may not exist yet.
   */
  String stagingFolder(String table);

  /**
   * Moves a finished local file to a location that has never been used. Until that is done, only
   * {@link #localize} works on it.
   */
  Pending<?> publish(String localFile, String file) throws IOException;

  /** Starts what the first {@link #create} in a folder would have to wait for. It never fails. */
  default Pending<?> prepareToCreate(String folder) {
    return Pending.DONE;
  }

  /**
   * Makes files readable by DuckDB, which has no network file system.
   *
   * @param columns the top-level Parquet columns that will be read, by their names in the files;
   *     empty for every byte, as any other format needs
   */
  LocalFiles localize(List<FileInfo> files, Optional<Set<String>> columns) throws IOException;

  /** Whether bytes at this location cross a network, so that they are worth compressing harder. */
  boolean isRemote(String location);

  /** The totals since this storage was opened. */
  default Traffic traffic() {
    return Traffic.NONE;
  }

  @Override
  void close();
}

package dev.freshet.internal.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A client of one kind of remote store. Methods that {@link Storage} has too keep its contract. */
interface RemoteStore extends AutoCloseable {
  /** A file, with a tag that changes whenever its content does. */
  record Listed(FileInfo file, String tag) {}

  /** Some bytes of a file, with the size and tag that the whole file had. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
  record Piece(byte[] bytes, long fileSize, String tag) {}

  Optional<Listed> stat(String file) throws IOException;

  /** At least the files directly in the folder from this name on, in any order. */
  List<Listed> list(String folder, String from) throws IOException;

  List<Listed> walk(String folder) throws IOException;

  byte[] read(String file) throws IOException;

  Piece read(String file, long offset, int length) throws IOException;

  void create(String file, byte[] content) throws IOException;

  /** See {@link Storage#prepareToCreate}. */
  default Pending<?> prepareToCreate(String folder) {
    return Pending.DONE;
  }

  void replace(String file, byte[] content) throws IOException;

  void delete(String file) throws IOException;

  /** Copies a local file to the store, and returns the tag that it has there. */
  String upload(Path local, String file) throws IOException;

  @Override
  void close();
}

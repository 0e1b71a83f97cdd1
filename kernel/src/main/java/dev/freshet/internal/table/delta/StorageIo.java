package dev.freshet.internal.table.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives Kernel one table's log through {@link Storage}. Kernel sees the table under a fixed name,
 * so that its path handling never meets a user's characters.
 */
final class StorageIo implements FileIO {
  static final String ROOT = "table://log/root";
  private static final int BLOCK = 4 << 20;

  private final Storage storage;
  private final String table;
  private final @Nullable LogReads log;
  private final Sink sink;
  private final Map<String, String> settings;
  private final Map<String, FileInfo> written = new HashMap<>();

  /** A whole file that Kernel wants stored. */
  @SuppressWarnings("ArrayRecordComponent")
  record Write(String file, byte[] content) {}

  interface Sink {
    void store(Write write) throws IOException;
  }

  /** For reading alone. */
  StorageIo(Storage storage, String table, LogReads log) {
    this(
        storage,
        table,
        log,
        write -> {
          throw new IOException("reading a log does not write " + write.file());
        },
        Map.of());
  }

  StorageIo(Storage storage, String table, Sink sink, Map<String, String> settings) {
    this(storage, table, null, sink, settings);
  }

  private StorageIo(
      Storage storage,
      String table,
      @Nullable LogReads log,
      Sink sink,
      Map<String, String> settings) {
    this.log = log;
    this.storage = storage;
    this.table = table;
    this.sink = sink;
    this.settings = settings;
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
    String file = location(path);
    List<FileInfo> files =
        log == null
            ? storage.list(Locations.parent(file), Locations.name(file))
            : log.list(Locations.parent(file), Locations.name(file));
    return Utils.toCloseableIterator(
        files.stream()
            .filter(entry -> entry.name().matches("[\\w.-]+"))
            // Checksums only save time, and other writers' are sometimes wrong.
            .filter(entry -> !entry.name().endsWith(".crc"))
            .map(this::status)
            .iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    // Kernel asks for the size of what it has just written, which need not be stored yet.
    FileInfo own = written.get(location(path));
    return status(
        own != null
            ? own
            : storage
                .stat(location(path))
                .orElseThrow(() -> new FileNotFoundException(location(path))));
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  @Override
  public boolean mkdirs(String path) {
    return true;
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new InputFile() {
      @Override
      public long length() throws IOException {
        return size > 0 ? size : getFileStatus(path).getSize();
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        Reading reading = new Reading(location(path), length());
        if (log != null) {
          log.readBackwards(reading.file)
              .filter(whole -> whole.length == reading.size)
              .ifPresent(whole -> reading.block = whole);
        }
        return path.endsWith(".json") ? withoutBlankLines(reading) : reading;
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new OutputFile() {
      @Override
      public String path() {
        return path;
      }

      @Override
      public PositionOutputStream create(boolean atomic) {
        return new Writing(location(path));
      }

      @Override
      public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
          throws IOException {
        write(location(path), (String.join("\n", lines.toInMemoryList()) + "\n").getBytes(UTF_8));
      }
    };
  }

  /** Expired entries are for maintenance to remove, which knows what else depends on them. */
  @Override
  public boolean delete(String path) {
    return false;
  }

  @Override
  public Optional<String> getConf(String key) {
    return Optional.ofNullable(settings.get(key));
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) throws IOException {
    write(location(to), storage.read(location(from)));
  }

  /** Kernel takes a blank line for a damaged action, and other readers pass over it. */
  private Reading withoutBlankLines(Reading entry) throws IOException {
    byte[] lines =
        new String(entry.readAllBytes(), UTF_8)
            .lines()
            .filter(line -> !line.isBlank())
            .collect(joining("\n"))
            .getBytes(UTF_8);
    Reading whole = new Reading(entry.file, lines.length);
    whole.block = lines;
    return whole;
  }

  private void write(String file, byte[] content) throws IOException {
    sink.store(new Write(file, content));
    written.put(file, new FileInfo(file, content.length, 0));
  }

  private String location(String path) {
    return path.startsWith(ROOT)
        ? table + path.substring(ROOT.length())
        : Locations.normalize(path);
  }

  private FileStatus status(FileInfo file) {
    String location = file.location();
    return FileStatus.of(
        location.startsWith(table) ? ROOT + location.substring(table.length()) : location,
        file.size(),
        file.modifiedMillis());
  }

  private final class Reading extends SeekableInputStream {
    private final String file;
    private final long size;
    private byte[] block = new byte[0];
    private long blockStart;
    private long position;

    Reading(String file, long size) {
      this.file = file;
      this.size = size;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (position >= size) {
        return length == 0 ? 0 : -1;
      }
      if (position < blockStart || position >= blockStart + block.length) {
        blockStart = position - position % BLOCK;
        block = storage.read(file, blockStart, (int) Math.min(BLOCK, size - blockStart));
      }
      int count = (int) Math.min(length, blockStart + block.length - position);
      System.arraycopy(block, (int) (position - blockStart), into, offset, count);
      position += count;
      return count;
    }

    @Override
    public void readFully(byte[] into, int offset, int length) throws IOException {
      if (readNBytes(into, offset, length) < length) {
        throw new EOFException(file);
      }
    }
  }

  private final class Writing extends PositionOutputStream {
    private final String file;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();
    private boolean closed;

    Writing(String file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return content.size();
    }

    @Override
    public void write(int value) {
      content.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      content.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        StorageIo.this.write(file, content.toByteArray());
      }
    }
  }
}

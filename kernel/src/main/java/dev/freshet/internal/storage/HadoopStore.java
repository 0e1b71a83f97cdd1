package dev.freshet.internal.storage;

import dev.freshet.internal.storage.RemoteStore.Listed;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.security.AccessControlException;
import org.slf4j.LoggerFactory;

/** The Hadoop file systems of one scheme, whose connector the user puts on the class path. */
final class HadoopStore implements RemoteStore {
  /** Schemes whose rename is atomic and fails if the name is taken. */
  private static final Set<String> RENAMING =
      Set.of("hdfs", "webhdfs", "swebhdfs", "viewfs", "abfs", "abfss", "adl");

  /** Google's connector makes a new file appear whole, on the condition that there is none. */
  private static final String CREATING = "gs";

  private static final String HADOOPS_GS = "org.apache.hadoop.fs.gs.GoogleHadoopFileSystem";
  private static final String GOOGLES_GS = "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem";

  private interface Call<T> {
    T on(FileSystem system, org.apache.hadoop.fs.Path path) throws IOException;
  }

  private final String scheme;
  private final boolean renamesAtomically;
  private final Traffic.Meter meter;
  private final Configuration configuration;
  private final Map<String, FileSystem> systems = new HashMap<>();

  HadoopStore(
      String scheme, StorageSettings settings, Traffic.Meter meter, ClassLoader connectors) {
    this.scheme = scheme;
    this.renamesAtomically = RENAMING.contains(scheme) || settings.renamesAtomically(scheme);
    this.meter = meter;
    Configuration stated = new Configuration();
    stated.setClassLoader(connectors);
    settings.hadoop().forEach(stated::set);
    boolean isGoogles = scheme.equals(CREATING) && stated.getClassByNameOrNull(HADOOPS_GS) == null;
    this.configuration = isGoogles ? forGooglesConnector(stated) : stated;
  }

  /**
   * Hadoop's defaults name a connector of its own, and have values that Google's cannot parse. They
   * are left out of a copy, since a default that is only unset comes back.
   */
  private static Configuration forGooglesConnector(Configuration stated) {
    Configuration copy = new Configuration(false);
    copy.setClassLoader(stated.getClassLoader());
    copy.set("fs.gs.impl", GOOGLES_GS);
    for (Map.Entry<String, String> setting : stated) {
      String name = setting.getKey();
      if (!name.startsWith("fs.gs.")
          || !Arrays.equals(stated.getPropertySources(name), new String[] {"core-default.xml"})) {
        copy.set(name, setting.getValue());
      }
    }
    return copy;
  }

  @Override
  public Optional<Listed> stat(String file) throws IOException {
    try {
      return Optional.of(call(file, FileSystem::getFileStatus))
          .filter(FileStatus::isFile)
          .map(status -> listed(file, status));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<Listed> list(String folder, String from) throws IOException {
    return below(folder, entries(folder), false);
  }

  @Override
  public List<Listed> walk(String folder) throws IOException {
    return below(folder, entries(folder), true);
  }

  @Override
  public byte[] read(String file) throws IOException {
    return call(
        file,
        (system, path) -> {
          long size = system.getFileStatus(path).getLen();
          try (InputStream in = system.open(path)) {
            byte[] content = in.readAllBytes();
            if (content.length < size) {
              throw new ShortReads.CutShort(file, size);
            }
            return content;
          } catch (EOFException e) {
            throw new ShortReads.CutShort(file, size);
          }
        });
  }

  @Override
  public Piece read(String file, long offset, int length) throws IOException {
    return call(
        file,
        (system, path) -> {
          FileStatus status = system.getFileStatus(path);
          byte[] bytes = new byte[(int) Math.max(0, Math.min(length, status.getLen() - offset))];
          try (FSDataInputStream in = system.open(path)) {
            in.readFully(offset, bytes);
          } catch (EOFException e) {
            // Some connectors refuse a position past the end, even for no bytes.
            if (bytes.length > 0) {
              throw new ShortReads.CutShort(file, bytes.length);
            }
          }
          return new Piece(bytes, status.getLen(), tag(status));
        });
  }

  @Override
  public void create(String file, byte[] content) throws IOException {
    if (!renamesAtomically && !scheme.equals(CREATING)) {
      throw new FreshetException(
          ErrorCode.STORAGE_UNSUPPORTED,
          "Freshet knows no safe way to commit to " + file + ".",
          "Nothing was committed. If a rename on '"
              + scheme
              + "' is atomic and never overwrites, set the storage setting atomic_rename to "
              + scheme
              + ".");
    }
    if (stat(file).isPresent()) {
      throw new FileAlreadyExistsException(file);
    }
    try {
      if (scheme.equals(CREATING)) {
        writeUninterrupted(file, content);
      } else {
        writeAndRename(file, content);
      }
    } catch (IOException e) {
      // A lost race and a lost answer fail alike. After the second, the file is ours.
      if (stat(file).isEmpty()) {
        throw e;
      }
      if (!Arrays.equals(read(file), content)) {
        throw new FileAlreadyExistsException(file);
      }
    }
  }

  /**
   * Hadoop has no portable rename that overwrites, so the file is briefly absent, never partial.
   */
  @Override
  public void replace(String file, byte[] content) throws IOException {
    delete(file);
    create(file, content);
  }

  @Override
  public void delete(String file) throws IOException {
    call(file, (system, path) -> system.delete(path, false));
  }

  @Override
  public String upload(Path local, String file) throws IOException {
    try (InputStream content = Files.newInputStream(local)) {
      write(file, content);
    }
    return tag(call(file, FileSystem::getFileStatus));
  }

  @Override
  public synchronized void close() {
    for (FileSystem system : systems.values()) {
      try {
        system.close();
      } catch (IOException e) {
        LoggerFactory.getLogger(HadoopStore.class).warn("Could not close {}", system.getUri(), e);
      }
    }
  }

  private void write(String file, InputStream content) throws IOException {
    call(
        file,
        (system, path) -> {
          try (OutputStream out = system.create(path, false)) {
            return content.transferTo(out);
          }
        });
  }

  private void writeAndRename(String file, byte[] content) throws IOException {
    String draft = Locations.parent(file) + "/." + UUID.randomUUID() + ".tmp";
    try {
      write(draft, new ByteArrayInputStream(content));
      if (!call(draft, (system, path) -> system.rename(path, pathOf(file)))) {
        throw new IOException("the file system did not rename a file to " + file);
      }
    } catch (IOException | RuntimeException e) {
      delete(draft);
      throw e;
    }
  }

  /**
   * A stream that an interrupt cuts short is still closed, which would publish part of the file.
   */
  private void writeUninterrupted(String file, byte[] content) throws IOException {
    try {
      CompletableFuture.runAsync(
              () -> {
                try {
                  write(file, new ByteArrayInputStream(content));
                } catch (IOException e) {
                  throw new CompletionException(e);
                }
              },
              work -> new Thread(work, "freshet-commit").start())
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /**
   * Listing a file gives the file itself, which is not below it. Azure's can give a folder twice.
   */
  private List<FileStatus> entries(String folder) throws IOException {
    try {
      String own = pathOf(folder).toUri().getPath();
      FileStatus[] entries = call(folder, (system, path) -> system.listStatus(path));
      Set<String> seen = new HashSet<>();
      return Arrays.stream(entries)
          .filter(entry -> !entry.getPath().toUri().getPath().equals(own))
          .filter(entry -> seen.add(entry.getPath().getName()))
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  private List<Listed> below(String folder, List<FileStatus> entries, boolean descend)
      throws IOException {
    List<Listed> files = new ArrayList<>();
    for (FileStatus entry : entries) {
      String location = folder + "/" + entry.getPath().getName();
      if (entry.isFile()) {
        files.add(listed(location, entry));
      } else if (descend) {
        files.addAll(walk(location));
      }
    }
    return files;
  }

  private <T> T call(String location, Call<T> call) throws IOException {
    org.apache.hadoop.fs.Path path = pathOf(location);
    meter.requests.increment();
    try {
      return call.on(systemOf(path.toUri()), path);
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(location, null, e.getMessage());
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      throw new FileAlreadyExistsException(location, null, e.getMessage());
    } catch (AccessDeniedException | AccessControlException e) {
      throw new FreshetException(
          ErrorCode.STORAGE_UNSUPPORTED,
          "the store denies access to " + location + ".",
          "Check the connector's credentials. Freshet needs to list and read files, and under a target also to write and delete them.",
          e);
    } catch (NoClassDefFoundError e) {
      throw new FreshetException(
          ErrorCode.STORAGE_UNSUPPORTED,
          "the connector for " + scheme + ":// lacks the class " + e.getMessage() + ".",
          "Give --plugins the connector's dependencies too. Azure's also needs guava and commons-lang3.",
          e);
    }
  }

  /** An instance of our own, because closing a cached one would close it for the host too. */
  private synchronized FileSystem systemOf(URI uri) throws IOException {
    String authority = String.valueOf(uri.getAuthority());
    FileSystem system = systems.get(authority);
    if (system == null) {
      try {
        system = FileSystem.newInstance(uri, configuration);
      } catch (UnsupportedFileSystemException | RuntimeException e) {
        throw new FreshetException(
            ErrorCode.STORAGE_UNSUPPORTED,
            "no file system can be opened for " + scheme + "://: " + e.getMessage(),
            "Check the URL, and give the Hadoop connector for it to --plugins, or put it on the class path.",
            e);
      }
      systems.put(authority, system);
    }
    return system;
  }

  private static org.apache.hadoop.fs.Path pathOf(String location) {
    return new org.apache.hadoop.fs.Path(
        location.indexOf('/', location.indexOf("://") + 3) < 0 ? location + "/" : location);
  }

  private static Listed listed(String location, FileStatus status) {
    return new Listed(
        new FileInfo(location, status.getLen(), status.getModificationTime()), tag(status));
  }

  private static String tag(FileStatus status) {
    return status.getModificationTime() + "-" + status.getLen();
  }
}

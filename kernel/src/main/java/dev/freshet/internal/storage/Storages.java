package dev.freshet.internal.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Sends each location to the storage of its scheme. Remote clients start when first needed. */
public final class Storages implements Storage {
  private static final String S3 = "s3";

  private final Map<String, Storage> remotes = new ConcurrentHashMap<>();
  private final Traffic.Meter meter = new Traffic.Meter();
  private final Transfers transfers = new Transfers();
  private final Storage local = new LocalStorage(transfers);
  private final StorageSettings settings;
  private final Workspace workspace;
  private final String folder;
  private final Mirror mirror;
  private final ClassLoader connectors;

  private Storages(StorageSettings settings, String tempFolder, ClassLoader connectors) {
    this.connectors = connectors;
    this.settings = settings;
    this.workspace = new Workspace(tempFolder);
    this.folder = workspace.folder("mirror");
    this.mirror = new Mirror(Locations.toPath(folder), settings.cacheBytes());
  }

  /** A storage whose copies of remote files lie in the JVM's temporary folder. */
  public static Storage open(Map<String, String> settings) {
    return open(settings, Locations.normalize(System.getProperty("java.io.tmpdir")));
  }

  /** A storage whose copies of remote files lie below a local folder until it is closed. */
  public static Storage open(Map<String, String> settings, String tempFolder) {
    return open(
        settings,
        tempFolder,
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), Storages.class.getClassLoader()));
  }

  /** The same, with Hadoop's connectors and settings taken from a class loader. */
  public static Storage open(
      Map<String, String> settings, String tempFolder, ClassLoader connectors) {
    return new Storages(new StorageSettings(settings), tempFolder, connectors);
  }

  /** The bound that the settings put on each target's key index. */
  public static long indexBytes(Map<String, String> settings) {
    return new StorageSettings(settings).indexBytes();
  }

  @Override
  public Optional<FileInfo> stat(String file) throws IOException {
    return at(file).stat(file);
  }

  @Override
  public List<FileInfo> list(String folder, String from) throws IOException {
    return at(folder).list(folder, from);
  }

  @Override
  public List<FileInfo> walk(String folder) throws IOException {
    return at(folder).walk(folder);
  }

  @Override
  public byte[] read(String file) throws IOException {
    return at(file).read(file);
  }

  @Override
  public byte[] read(String file, long offset, int length) throws IOException {
    return at(file).read(file, offset, length);
  }

  @Override
  public void create(String file, byte[] content) throws IOException {
    at(file).create(file, content);
  }

  @Override
  public void replace(String file, byte[] content) throws IOException {
    at(file).replace(file, content);
  }

  @Override
  public void delete(String file) throws IOException {
    at(file).delete(file);
  }

  @Override
  public String stagingFolder(String table) {
    return at(table).stagingFolder(table);
  }

  @Override
  public Pending<?> publish(String localFile, String file) throws IOException {
    return at(file).publish(localFile, file);
  }

  @Override
  public Pending<?> prepareToCreate(String folder) {
    return at(folder).prepareToCreate(folder);
  }

  /** A table's files can lie in several stores, as those of a shallow clone do. */
  @Override
  public LocalFiles localize(List<FileInfo> files, Optional<Set<String>> columns)
      throws IOException {
    Map<Storage, List<FileInfo>> byStore =
        files.stream().collect(groupingBy(file -> at(file.location())));
    Map<Storage, Iterator<String>> paths = new HashMap<>();
    List<Runnable> releases = new ArrayList<>();
    Runnable release = () -> releases.forEach(Runnable::run);
    try {
      for (Map.Entry<Storage, List<FileInfo>> store : byStore.entrySet()) {
        LocalFiles some = store.getKey().localize(store.getValue(), columns);
        releases.add(some.release());
        paths.put(store.getKey(), some.paths().iterator());
      }
    } catch (IOException | RuntimeException e) {
      release.run();
      throw e;
    }
    return new LocalFiles(
        files.stream().map(file -> requireNonNull(paths.get(at(file.location()))).next()).toList(),
        release);
  }

  @Override
  public boolean isRemote(String location) {
    return !Locations.isLocal(location);
  }

  @Override
  public Traffic traffic() {
    return meter.read();
  }

  @Override
  public void close() {
    transfers.close();
    remotes.values().forEach(Storage::close);
    Folders.delete(Locations.toPath(folder));
    workspace.close();
  }

  private Storage at(String location) {
    if (Locations.isLocal(location)) {
      return local;
    }
    String scheme = location.substring(0, location.indexOf(':'));
    return remotes.computeIfAbsent(
        scheme.equals("s3a") ? S3 : scheme,
        kind -> new RemoteStorage(connect(kind), mirror, transfers, meter, folder + "/staging"));
  }

  private RemoteStore connect(String scheme) {
    workspace.claim();
    Folders.makePrivate(Locations.toPath(folder));
    if (!scheme.equals(S3)) {
      return new HadoopStore(scheme, settings, meter, connectors);
    }
    try {
      return new S3Store(S3Clients.open(settings, meter), transfers);
    } catch (NoClassDefFoundError e) {
      throw new FreshetException(
          ErrorCode.STORAGE_UNSUPPORTED,
          "the S3 client is not on the class path.",
          "Add the dependencies software.amazon.awssdk:s3 and software.amazon.awssdk:url-connection-client.",
          e);
    }
  }
}

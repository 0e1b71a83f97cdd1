package dev.freshet.internal.storage;

import dev.freshet.internal.storage.ByteRanges.Range;
import dev.freshet.internal.storage.RemoteStore.Listed;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/** A remote store, with a local mirror from which DuckDB reads. */
final class RemoteStorage implements Storage {
  private static final long FOOTER_GUESS_BYTES = 64 << 10;
  private static final long WIDEST_GAP_BYTES = 64 << 10;
  private static final long LONGEST_REQUEST_BYTES = 4 << 20;

  private record Request(MirroredFile copy, Range range) {}

  private final RemoteStore store;
  private final Mirror mirror;
  private final Transfers transfers;
  private final Traffic.Meter meter;
  private final String staging;

  RemoteStorage(
      RemoteStore store, Mirror mirror, Transfers transfers, Traffic.Meter meter, String staging) {
    this.store = store;
    this.mirror = mirror;
    this.transfers = transfers;
    this.meter = meter;
    this.staging = staging;
  }

  @Override
  public Optional<FileInfo> stat(String file) throws IOException {
    return store.stat(file).map(this::observed);
  }

  @Override
  public List<FileInfo> list(String folder, String from) throws IOException {
    return store.list(folder, from).stream()
        .map(this::observed)
        .filter(file -> file.name().compareTo(from) >= 0)
        .sorted(Comparator.comparing(FileInfo::location))
        .toList();
  }

  @Override
  public List<FileInfo> walk(String folder) throws IOException {
    return store.walk(folder).stream().map(this::observed).toList();
  }

  @Override
  public byte[] read(String file) throws IOException {
    return ShortReads.retried(() -> received(store.read(file)));
  }

  @Override
  public byte[] read(String file, long offset, int length) throws IOException {
    return length == 0 ? new byte[0] : piece(file, offset, length).bytes();
  }

  @Override
  public void create(String file, byte[] content) throws IOException {
    meter.bytesWritten.add(content.length);
    store.create(file, content);
    mirror.forget(file);
  }

  @Override
  public void replace(String file, byte[] content) throws IOException {
    meter.bytesWritten.add(content.length);
    store.replace(file, content);
    mirror.forget(file);
  }

  @Override
  public void delete(String file) throws IOException {
    mirror.forget(file);
    store.delete(file);
  }

  @Override
  public String stagingFolder(String table) {
    return staging;
  }

  @Override
  public Pending<?> prepareToCreate(String folder) {
    return store.prepareToCreate(folder);
  }

  /** A large file goes in parts, which take the threads themselves. */
  @Override
  public Pending<?> publish(String localFile, String file) throws IOException {
    Path local = Locations.toPath(localFile);
    long size = Files.size(local);
    meter.bytesWritten.add(size);
    mirror.forget(file);
    MirroredFile copy = mirror.acquire(file, size);
    boolean isUnderWay = false;
    try {
      Path content = copy.adopt(local);
      if (size <= LONGEST_REQUEST_BYTES) {
        Pending<?> upload =
            transfers.start(() -> upload(copy, content), () -> mirror.release(copy));
        isUnderWay = true;
        return upload;
      }
      upload(copy, content);
      return Pending.DONE;
    } catch (IOException | RuntimeException e) {
      mirror.forget(file);
      throw e;
    } finally {
      if (!isUnderWay) {
        mirror.release(copy);
      }
    }
  }

  private boolean upload(MirroredFile copy, Path content) throws IOException {
    copy.uploaded(store.upload(content, copy.location()));
    return true;
  }

  @Override
  public LocalFiles localize(List<FileInfo> files, Optional<Set<String>> columns)
      throws IOException {
    List<MirroredFile> copies = new ArrayList<>();
    Runnable release =
        () -> {
          copies.forEach(mirror::release);
          copies.clear();
        };
    try {
      for (FileInfo file : files) {
        copies.add(mirror.acquire(file.location(), sizeOf(file)));
      }
      fill(copies, columns);
      List<String> paths = new ArrayList<>();
      for (MirroredFile copy : copies) {
        paths.add(copy.view());
      }
      return new LocalFiles(paths, release);
    } catch (IOException | RuntimeException e) {
      release.run();
      throw e;
    }
  }

  @Override
  public boolean isRemote(String location) {
    return true;
  }

  @Override
  public void close() {
    store.close();
  }

  private long sizeOf(FileInfo file) throws IOException {
    if (file.size() > 0) {
      return file.size();
    }
    OptionalLong known = mirror.sizeOf(file.location());
    return known.isPresent()
        ? known.getAsLong()
        : stat(file.location()).orElseThrow(() -> new NoSuchFileException(file.location())).size();
  }

  /** Takes up to three round trips, however many files there are: tails, long footers, columns. */
  private void fill(List<MirroredFile> copies, Optional<Set<String>> columns) throws IOException {
    Predicate<MirroredFile> isWhole = copy -> columns.isEmpty() || copy.size() <= SMALL_FILE_BYTES;
    fetch(
        copies,
        copy ->
            ByteRanges.of(isWhole.test(copy) ? 0 : copy.size() - FOOTER_GUESS_BYTES, copy.size()));
    List<MirroredFile> sparse = copies.stream().filter(isWhole.negate()).toList();
    fetch(sparse, MirroredFile::footer);
    fetch(sparse, copy -> copy.neededFor(columns.orElseThrow()));
  }

  private void fetch(List<MirroredFile> copies, Transfers.Transfer<MirroredFile, ByteRanges> wanted)
      throws IOException {
    List<Request> requests = new ArrayList<>();
    for (MirroredFile copy : new LinkedHashSet<>(copies)) {
      for (Range range :
          wanted.of(copy).minus(copy.present()).requests(WIDEST_GAP_BYTES, LONGEST_REQUEST_BYTES)) {
        requests.add(new Request(copy, range));
      }
    }
    transfers.each(
        requests,
        request -> {
          String file = request.copy().location();
          RemoteStore.Piece piece =
              piece(file, request.range().start(), (int) request.range().length());
          mirror.observe(file, piece.tag());
          request.copy().fill(request.range(), piece);
          return true;
        });
  }

  private RemoteStore.Piece piece(String file, long offset, int length) throws IOException {
    return ShortReads.retried(
        () -> {
          RemoteStore.Piece piece = store.read(file, offset, length);
          if (received(piece.bytes()).length == length) {
            return piece;
          }
          throw piece.bytes().length < length && offset + length <= piece.fileSize()
              ? new ShortReads.CutShort(file, length)
              : new EOFException(file + " ends before byte " + (offset + length));
        });
  }

  /** An extract's files change in place, and are always listed before they are read. */
  private FileInfo observed(Listed listed) {
    mirror.observe(listed.file().location(), listed.tag());
    return listed.file();
  }

  private byte[] received(byte[] bytes) {
    meter.bytesRead.add(bytes.length);
    return bytes;
  }
}

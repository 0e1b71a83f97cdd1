package dev.freshet.internal.storage;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** S3, and stores that speak its protocol. */
final class S3Store implements RemoteStore {
  private static final Logger LOG = LoggerFactory.getLogger(S3Store.class);
  private static final long PART_BYTES = 8 << 20;
  private static final long MOST_PARTS = 10_000;
  private static final String WRITER = "freshet-write";

  private record Address(String root, String bucket, String key) {
    static Address of(String location) {
      int bucket = location.indexOf("://") + 3;
      int slash = (location + "/").indexOf('/', bucket);
      return new Address(
          location.substring(0, slash),
          location.substring(bucket, slash),
          location.substring(Math.min(slash + 1, location.length())));
    }

    String prefix() {
      return key.isEmpty() ? "" : key + "/";
    }
  }

  private final S3Client client;
  private final Transfers transfers;
  private final Set<String> safeBuckets = ConcurrentHashMap.newKeySet();
  private final Object probing = new Object();

  S3Store(S3Client client, Transfers transfers) {
    this.client = client;
    this.transfers = transfers;
  }

  @Override
  public Optional<Listed> stat(String file) throws IOException {
    return head(file)
        .map(head -> listed(file, head.contentLength(), head.lastModified(), head.eTag()));
  }

  @Override
  public List<Listed> list(String folder, String from) throws IOException {
    // The start is exclusive, so the listing starts just before the name.
    String before =
        from.substring(0, from.isEmpty() ? 0 : from.offsetByCodePoints(from.length(), -1));
    return objects(
            folder,
            request ->
                request
                    .delimiter("/")
                    .startAfter(before.isEmpty() ? null : Address.of(folder).prefix() + before))
        .stream()
        .map(S3Store::tagged)
        .toList();
  }

  @Override
  public List<Listed> walk(String folder) throws IOException {
    return objects(folder, request -> {});
  }

  @Override
  public byte[] read(String file) throws IOException {
    return call(file, at -> client.getObjectAsBytes(get -> get.bucket(at.bucket()).key(at.key())))
        .asByteArrayUnsafe();
  }

  @Override
  public Piece read(String file, long offset, int length) throws IOException {
    String range = "bytes=" + offset + "-" + (offset + length - 1);
    ResponseBytes<GetObjectResponse> answer =
        call(
            file,
            at ->
                client.getObjectAsBytes(get -> get.bucket(at.bucket()).key(at.key()).range(range)));
    byte[] bytes = answer.asByteArrayUnsafe();
    String served = answer.response().contentRange();
    long size =
        served == null ? bytes.length : Long.parseLong(served.substring(served.indexOf('/') + 1));
    return new Piece(bytes, size, tag(answer.response().eTag()));
  }

  @Override
  public void create(String file, byte[] content) throws IOException {
    requireConditionalPut(Locations.parent(file), file);
    String writer = UUID.randomUUID().toString();
    try {
      put(file, content, put -> put.ifNoneMatch("*").metadata(Map.of(WRITER, writer)));
    } catch (FileAlreadyExistsException e) {
      // If an answer was lost, the client's retry has collided with our own first attempt.
      if (head(file).filter(head -> writer.equals(head.metadata().get(WRITER))).isEmpty()) {
        throw e;
      }
    }
  }

  @Override
  public Pending<?> prepareToCreate(String folder) {
    if (safeBuckets.contains(Address.of(folder).bucket())) {
      return Pending.DONE;
    }
    return Pending.start(
        () -> {
          try {
            requireConditionalPut(folder, folder);
          } catch (IOException | FreshetException e) {
            LOG.debug("The first file in {} will try again", folder, e);
          }
          return true;
        });
  }

  @Override
  public void replace(String file, byte[] content) throws IOException {
    put(file, content, put -> {});
  }

  @Override
  public void delete(String file) throws IOException {
    call(file, at -> client.deleteObject(delete -> delete.bucket(at.bucket()).key(at.key())));
  }

  @Override
  public String upload(Path local, String file) throws IOException {
    long size = Files.size(local);
    if (size <= 2 * PART_BYTES) {
      return put(file, Files.readAllBytes(local), put -> {});
    }
    String upload =
        call(
                file,
                at ->
                    client.createMultipartUpload(start -> start.bucket(at.bucket()).key(at.key())))
            .uploadId();
    try {
      long partBytes = Math.max(PART_BYTES, size / MOST_PARTS + 1);
      List<CompletedPart> parts =
          transfers.each(
              ByteRanges.of(0, size).requests(0, partBytes),
              range ->
                  uploadPart(
                      file,
                      upload,
                      1 + (int) (range.start() / partBytes),
                      LocalStorage.read(local, range.start(), (int) range.length())));
      return tag(
          call(
                  file,
                  at ->
                      client.completeMultipartUpload(
                          end ->
                              end.bucket(at.bucket())
                                  .key(at.key())
                                  .uploadId(upload)
                                  .multipartUpload(all -> all.parts(parts))))
              .eTag());
    } catch (IOException | RuntimeException e) {
      abort(file, upload);
      throw e;
    }
  }

  @Override
  public void close() {
    client.close();
  }

  /** A store that ignores the condition would let one commit silently overwrite another. */
  private void requireConditionalPut(String folder, String file) throws IOException {
    String bucket = Address.of(file).bucket();
    if (!safeBuckets.contains(bucket)) {
      synchronized (probing) {
        if (!safeBuckets.contains(bucket)) {
          probe(bucket, folder, file);
        }
      }
    }
  }

  private void probe(String bucket, String folder, String file) throws IOException {
    String probe = folder + "/." + UUID.randomUUID() + ".tmp";
    try {
      put(probe, new byte[1], put -> put.ifNoneMatch("*"));
      put(probe, new byte[1], put -> put.ifNoneMatch("*"));
    } catch (FileAlreadyExistsException expected) {
      safeBuckets.add(bucket);
    }
    try {
      delete(probe);
    } catch (IOException | FreshetException e) {
      LOG.debug("Left {} for maintain to remove", probe, e);
    }
    if (!safeBuckets.contains(bucket)) {
      throw S3Failures.noConditionalPut(file);
    }
  }

  private String put(String file, byte[] content, Consumer<PutObjectRequest.Builder> more)
      throws IOException {
    return tag(
        call(
                file,
                at ->
                    client.putObject(
                        put ->
                            more.accept(
                                put.bucket(at.bucket()).key(at.key()).contentMD5(md5(content))),
                        body(content)))
            .eTag());
  }

  private CompletedPart uploadPart(String file, String upload, int number, byte[] content)
      throws IOException {
    String tag =
        call(
                file,
                at ->
                    client.uploadPart(
                        part ->
                            part.bucket(at.bucket())
                                .key(at.key())
                                .uploadId(upload)
                                .partNumber(number)
                                .contentMD5(md5(content)),
                        body(content)))
            .eTag();
    return CompletedPart.builder().partNumber(number).eTag(tag).build();
  }

  private void abort(String file, String upload) {
    boolean wasInterrupted = Thread.interrupted();
    try {
      call(
          file,
          at ->
              client.abortMultipartUpload(
                  abort -> abort.bucket(at.bucket()).key(at.key()).uploadId(upload)));
    } catch (IOException | FreshetException e) {
      LOG.warn("Could not abort the upload of {}", file, e);
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Optional<HeadObjectResponse> head(String file) throws IOException {
    try {
      return Address.of(file).key().isEmpty()
          ? Optional.empty()
          : Optional.of(
              call(file, at -> client.headObject(head -> head.bucket(at.bucket()).key(at.key()))));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private List<Listed> objects(String folder, Consumer<ListObjectsV2Request.Builder> more)
      throws IOException {
    return call(
        folder,
        at ->
            client
                .listObjectsV2Paginator(
                    list -> more.accept(list.bucket(at.bucket()).prefix(at.prefix())))
                .contents()
                .stream()
                .filter(object -> !object.key().endsWith("/"))
                .map(
                    object ->
                        listed(
                            at.root() + "/" + object.key(),
                            object.size(),
                            object.lastModified(),
                            object.eTag()))
                .toList());
  }

  private static <T> T call(String location, Function<Address, T> request) throws IOException {
    Address address = Address.of(location);
    if (address.bucket().isEmpty()) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          location + " names no bucket.",
          "Write it as s3://bucket/path.");
    }
    try {
      return request.apply(address);
    } catch (SdkException | UncheckedIOException e) {
      throw S3Failures.translate(location, e);
    }
  }

  private static Listed listed(String file, long size, Instant modified, @Nullable String eTag) {
    return new Listed(new FileInfo(file, size, modified.toEpochMilli()), tag(eTag));
  }

  private static Listed tagged(Listed listed) {
    FileInfo file = listed.file();
    String tag = listed.tag().equals(tag(null)) ? "" : listed.tag();
    return new Listed(
        new FileInfo(file.location(), file.size(), file.modifiedMillis(), tag), listed.tag());
  }

  /** Stores differ in whether they quote it. */
  private static String tag(@Nullable String eTag) {
    return String.valueOf(eTag).replace("\"", "");
  }

  private static RequestBody body(byte[] content) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(content), content.length, "application/octet-stream");
  }

  private static String md5(byte[] content) {
    try {
      return Base64.getEncoder().encodeToString(MessageDigest.getInstance("MD5").digest(content));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The requests that buckets with rules of their own get, at a server that accepts any. */
class S3BucketsTest {
  private record Request(String method, String query, Headers headers) {}

  private final List<Request> requests = new CopyOnWriteArrayList<>();
  @TempDir Path temp;
  private HttpServer server;

  @BeforeEach
  void listen() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void aDirectoryBucketIsListedWholeAndGetsNoMd5() throws IOException {
    use("s3://lake--use1-az4--x-s3", Map.of());

    assertThat(requests).noneMatch(request -> request.query().contains("start-after"));
    assertThat(requests)
        .filteredOn(request -> request.method().equals("PUT"))
        .hasSize(4)
        .allSatisfy(
            put ->
                assertThat(put.headers())
                    .containsKeys("X-amz-checksum-crc32", "X-amz-s3session-token")
                    .doesNotContainKey("Content-md5"))
        .first()
        .extracting(put -> put.headers().getFirst("x-amz-checksum-crc32"))
        .as("of one zero byte")
        .isEqualTo("0gLvjQ==");
  }

  @Test
  void eachRequestIsPaidForAndEachNewObjectEncrypted() throws IOException {
    use("s3://lake", Map.of("s3.requester_pays", "true", "s3.encryption", "AES256"));

    assertThat(requests)
        .allMatch(request -> "requester".equals(request.headers().getFirst("x-amz-request-payer")))
        .filteredOn(
            request -> "AES256".equals(request.headers().getFirst("x-amz-server-side-encryption")))
        .map(request -> request.method() + " " + request.query())
        .containsExactly("PUT null", "POST uploads");
  }

  /** Lists, puts, and uploads in three parts. */
  private void use(String bucket, Map<String, String> more) throws IOException {
    Map<String, String> settings = new HashMap<>(S3Server.settings(server.getAddress().getPort()));
    settings.putAll(more);
    try (Storage storage = Storages.open(settings)) {
      assertThat(storage.list(bucket + "/t", "02")).map(FileInfo::name).containsExactly("02", "03");
      storage.replace(bucket + "/t/small", new byte[1]);
      Path large = Files.write(temp.resolve("large"), new byte[17 << 20]);
      storage.publish(Locations.of(large), bucket + "/t/large");
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    String query = String.valueOf(exchange.getRequestURI().getQuery());
    requests.add(new Request(exchange.getRequestMethod(), query, exchange.getRequestHeaders()));
    exchange.getRequestBody().readAllBytes();
    String content =
        query.equals("session")
            ? "<Credentials><SessionToken>t</SessionToken><SecretAccessKey>s</SecretAccessKey><AccessKeyId>a</AccessKeyId><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>"
            : query.contains("list-type")
                ? Stream.of("03", "01", "02")
                    .map(S3BucketsTest::entry)
                    .collect(Collectors.joining())
                : "<UploadId>1</UploadId>";
    byte[] body = ("<Result>" + content + "</Result>").getBytes(UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private static String entry(String name) {
    return "<Contents><Key>t/%s</Key><Size>1</Size><LastModified>2024-01-01T00:00:00Z</LastModified></Contents>"
        .formatted(name);
  }
}

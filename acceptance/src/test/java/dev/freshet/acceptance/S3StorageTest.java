package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.LocalFiles;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.internal.storage.StoreOutage;
import dev.freshet.internal.storage.Traffic;
import dev.freshet.spi.Sql;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class S3StorageTest extends StorageContract {
  private static Database database;

  @BeforeAll
  static void openDuckDb() {
    database =
        new Database(
            new Settings(
                500_000_000, 2, Locations.normalize(System.getProperty("java.io.tmpdir"))));
  }

  @AfterAll
  static void closeDuckDb() {
    database.close();
  }

  @Override
  Map<String, String> settings() {
    return S3Server.settings();
  }

  @Override
  String newRoot() {
    return S3Server.newBucket();
  }

  @Test
  void fetchesOnlyTheAskedColumnsAndEachOnce() throws IOException {
    List<FileInfo> files = List.of(wideFile());
    try (Storage cold = Storages.open(settings());
        Session session = database.open()) {
      String narrow = relation(cold.localize(files, Optional.of(Set.of("KIND", "added_later"))));
      assertThat(session.number("select count(*) from " + narrow + " where kind = 'k7'"))
          .isEqualTo(2_000);
      assertThat(cold.traffic().bytesRead()).isLessThan(files.get(0).size() / 20);

      String wider = relation(cold.localize(files, Optional.of(Set.of("id", "pair"))));
      assertThat(
              session.number(
                  "select count(*) from " + wider + " where pair.a = id and pair.b = [id]"))
          .isEqualTo(100_000);
      Traffic before = cold.traffic();
      cold.localize(files, Optional.of(Set.of("id", "kind")));
      assertThat(cold.traffic().since(before)).isEqualTo(Traffic.NONE);

      String whole = relation(cold.localize(files, Optional.empty()));
      assertThat(
              session.number(
                  "select count(*) from " + whole + " where digest = sha256(id::varchar)"))
          .isEqualTo(100_000);
    }
  }

  @Test
  void servesWhatItPublishedWithoutARequest() throws IOException {
    FileInfo file = wideFile();
    Traffic before = storage.traffic();
    String local = storage.localize(List.of(file), Optional.empty()).paths().get(0);
    assertThat(storage.traffic().since(before)).isEqualTo(Traffic.NONE);
    assertThat(Locations.toPath(local)).hasBinaryContent(storage.read(file.location()));
  }

  @Test
  void uploadsALargeFileInParts() throws IOException {
    byte[] content = new byte[17 << 20];
    new Random(1).nextBytes(content);
    storage
        .publish(Locations.of(Files.write(temp.resolve("large"), content)), root + "/large")
        .get();
    assertThat(storage.traffic().requests()).as("start, three parts, end").isEqualTo(5);
    assertThat(Arrays.equals(storage.read(root + "/large"), content)).isTrue();
  }

  @Test
  void noticesAnExtractReplacedByOneOfTheSameSize() throws IOException {
    try (Storage exporter = Storages.open(settings())) {
      for (String day : List.of("monday", "friday")) {
        exporter.replace(root + "/in/day.csv", bytes(day));
        LocalFiles local = storage.localize(storage.list(root + "/in", ""), Optional.empty());
        assertThat(Path.of(local.paths().get(0))).hasContent(day);
        local.release().run();
      }
    }
  }

  @Test
  void keepsFilesInUseAndEvictsTheRestPastItsBound() throws IOException {
    for (String name : List.of("a", "b", "c")) {
      storage.replace(root + "/" + name, new byte[400_000]);
    }
    try (Storage small = Storages.open(with("cache.size", "1MB"))) {
      LocalFiles local = small.localize(small.list(root, ""), Optional.empty());
      assertThat(local.paths()).allMatch(path -> Files.exists(Path.of(path)));
      local.release().run();
      assertThat(local.paths())
          .map(path -> Files.exists(Path.of(path)))
          .containsExactly(false, true, true);
    }
  }

  @Test
  void aCutFileIsNamed() throws IOException {
    storage.replace(root + "/cut.parquet", new byte[100]);
    assertThatThrownBy(
            () ->
                storage.localize(
                    List.of(new FileInfo(root + "/cut.parquet", 200, 0)), Optional.empty()))
        .isInstanceOf(EOFException.class)
        .hasMessageContaining("cut.parquet");
  }

  @Test
  void aLostAnswerIsRetriedAndNotTakenForALostRace() throws IOException {
    try (LossyRelay relay = new LossyRelay(S3Server.port());
        Storage lossy = Storages.open(S3Server.settings(relay.port()))) {
      String path = root.substring("s3:/".length()) + "/0.json";
      relay.loseAnswerTo("PUT " + path);
      lossy.create(root + "/0.json", bytes("ours"));
      assertThat(relay.hasLostIt()).isTrue();
      relay.loseAnswerTo("GET " + path);
      assertThat(lossy.read(root + "/0.json")).isEqualTo(bytes("ours"));
      assertThat(relay.hasLostIt()).isTrue();
    }
  }

  @Test
  void refusesAStoreThatIgnoresTheCondition() throws IOException {
    List<String> paths = new CopyOnWriteArrayList<>();
    HttpServer careless =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    careless.createContext(
        "/",
        exchange -> {
          paths.add(exchange.getRequestURI().getPath());
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    careless.start();
    try (Storage unsafe = Storages.open(S3Server.settings(careless.getAddress().getPort()))) {
      assertThatThrownBy(() -> unsafe.create("s3://lake/log/0.json", bytes("x")))
          .hasMessageStartingWith("STORAGE_UNSUPPORTED")
          .hasMessageContaining("If-None-Match");
      assertThat(paths).isNotEmpty().doesNotContain("/lake/log/0.json");
    } finally {
      careless.stop(0);
    }
  }

  @Test
  void sendsTheHeadersThatABucketAsksForAndTellsAnExpiredTokenFromAnOutage() throws IOException {
    List<String> headers = new CopyOnWriteArrayList<>();
    HttpServer strict =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    strict.createContext(
        "/",
        exchange -> {
          for (String name :
              List.of(
                  "request-payer",
                  "server-side-encryption",
                  "server-side-encryption-aws-kms-key-id")) {
            headers.add(String.valueOf(exchange.getRequestHeaders().getFirst("x-amz-" + name)));
          }
          exchange.getRequestBody().readAllBytes();
          boolean isDown = exchange.getRequestURI().getPath().contains("down");
          byte[] body =
              bytes("<Error><Code>%s</Code></Error>".formatted(isDown ? "Down" : "ExpiredToken"));
          exchange.sendResponseHeaders(isDown ? 507 : 400, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    strict.start();
    Map<String, String> settings = new HashMap<>(S3Server.settings(strict.getAddress().getPort()));
    settings.putAll(Map.of("s3.requester_pays", "true", "s3.kms_key", "key-1"));
    try (Storage store = Storages.open(settings)) {
      assertThatThrownBy(() -> store.replace("s3://lake/a", bytes("x")))
          .hasMessageStartingWith("STORAGE_UNSUPPORTED")
          .hasMessageContaining("Renew");
      assertThatThrownBy(() -> store.read("s3://lake/down")).isInstanceOf(StoreOutage.class);
      assertThat(headers)
          .containsExactly("requester", "aws:kms", "key-1", "requester", "null", "null");
    } finally {
      strict.stop(0);
    }
  }

  @Test
  void namesAWrongSecretAndAMissingBucket() {
    try (Storage stranger = Storages.open(with("s3.secret_key", "wrong"))) {
      assertThatThrownBy(() -> stranger.list(root, ""))
          .hasMessageStartingWith("STORAGE_UNSUPPORTED")
          .hasMessageContaining("denies access");
    }
    assertThatThrownBy(() -> storage.list("s3a://no-such-bucket/t", ""))
        .hasMessageStartingWith("STORAGE_UNSUPPORTED")
        .hasMessageContaining("does not exist");
  }

  private Map<String, String> with(String name, String value) {
    Map<String, String> settings = new HashMap<>(settings());
    settings.put(name, value);
    return settings;
  }

  private FileInfo wideFile() throws IOException {
    Path local = temp.resolve("wide.parquet");
    try (Session session = database.open()) {
      session.execute(
          """
          copy (select range as id, 'k' || range %% 50 as kind, sha256(range::varchar) as digest,
                       {a: range, b: [range]} as pair from range(100000))
          to %s (row_group_size 20000)
          """
              .formatted(Sql.text(local.toString())));
    }
    FileInfo file = new FileInfo(root + "/wide.parquet", Files.size(local), 0);
    storage.publish(Locations.of(local), file.location()).get();
    return file;
  }

  private static String relation(LocalFiles files) {
    return "read_parquet(" + Sql.text(files.paths().get(0)) + ")";
  }
}

package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.spi.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A read that ends early, without an error, is tried again and never taken for the whole. */
class ShortReadTest extends SourceAndTarget {
  private static final Map<String, ToIntFunction<String>> CUTS =
      Map.of(
          "after a line", answer -> answer.indexOf('\n', body(answer)) + 1,
          "half way", answer -> (body(answer) + answer.length()) / 2,
          "after the headers", ShortReadTest::body,
          "after the status", answer -> answer.indexOf('\n') + 1);

  private static CuttingRelay relay;
  private static Storage store;

  /** A Hadoop connector whose streams end after the first line of some files. */
  public static final class Connector extends RawLocalFileSystem {
    static final AtomicInteger CUTS_LEFT = new AtomicInteger();
    static volatile String doomed = "";

    @Override
    public URI getUri() {
      return URI.create("cut:///");
    }

    @Override
    public FSDataInputStream open(org.apache.hadoop.fs.Path path, int bufferSize)
        throws IOException {
      if (!Pattern.compile(doomed).matcher(path.toString()).find()
          || CUTS_LEFT.getAndDecrement() <= 0) {
        return super.open(path, bufferSize);
      }
      String content = Files.readString(pathToFile(path).toPath(), ISO_8859_1);
      int end = path.getName().endsWith(".json") ? content.indexOf('\n') + 1 : content.length() / 2;
      Path shorter =
          Files.writeString(Files.createTempFile("cut", ""), content.substring(0, end), ISO_8859_1);
      try {
        return super.open(new org.apache.hadoop.fs.Path(shorter.toString()), bufferSize);
      } finally {
        Files.delete(shorter);
      }
    }
  }

  @BeforeAll
  static void openStore() throws IOException {
    relay = new CuttingRelay(S3Server.port());
    store = Storages.open(S3Server.settings());
  }

  @AfterAll
  static void closeStore() throws IOException {
    relay.close();
    store.close();
  }

  @ParameterizedTest(name = "{0}, {1}")
  @CsvSource({
    "GET .*2\\.json, after a line",
    "GET .*2\\.json, after the status",
    "GET .*list-type, after the headers",
    "GET .*list-type, half way",
    "GET .*checkpoint\\.parquet, half way",
    "GET .*\\.bin, half way",
    "GET (?!.*checkpoint).*parquet, half way"
  })
  void aCutAnswerOfS3IsAskedForAgain(String request, String cut) throws IOException {
    String lake = S3Server.newBucket();
    Pipeline.Builder pipeline = copy().source(Source.delta(lake + "/source"));
    try (Freshet remote = throughRelay()) {
      createMaskingSource();
      upload(lake);
      remote.run(pipeline.build());
    }
    changeSource();
    upload(lake);

    try (Freshet remote = throughRelay()) {
      relay.cut(request, 2, CUTS.get(cut));
      remote.run(pipeline.build());
      remote.verify(pipeline.build());
    }

    assertThat(target.rows()).isEqualTo(source.rows());
    assertThat(relay.hasCutAll()).isTrue();
  }

  @Test
  void aCutAnswerAboutAFilesSizeIsAskedForAgain() throws IOException {
    String file = S3Server.newBucket() + "/rows.csv";
    store.create(file, new byte[7]);

    try (Storage remote = Storages.open(S3Server.settings(relay.port()))) {
      relay.cut("HEAD .*csv", 2, CUTS.get("after the status"));
      assertThat(remote.stat(file).orElseThrow().size()).isEqualTo(7);
    }
    assertThat(relay.hasCutAll()).isTrue();
  }

  @Test
  void answersOfS3ThatAreAlwaysCutStopTheRunForALaterTry() throws IOException {
    String lake = S3Server.newBucket();
    Pipeline pipeline = copy().source(Source.delta(lake + "/source")).build();
    createMaskingSource();
    upload(lake);
    try (Freshet remote = throughRelay()) {
      remote.run(pipeline);
      changeSource();
      upload(lake);

      relay.cut("GET .*2\\.json", 100, CUTS.get("after a line"));
      assertRefused(ErrorCode.STORAGE_FAILED, () -> remote.run(pipeline));
      relay.cut("", 0, String::length);
      remote.run(pipeline);
    }
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"2\\.json", "checkpoint\\.parquet", "\\.bin", "(?<!checkpoint)\\.parquet"})
  void aCutStreamOfHadoopIsOpenedAgain(String file) {
    Pipeline pipeline = copy().source(Source.delta("cut://" + source.location())).build();
    createMaskingSource();
    Connector.CUTS_LEFT.set(0);
    try (Freshet remote = throughHadoop()) {
      remote.run(pipeline);
    }
    changeSource();

    try (Freshet remote = throughHadoop()) {
      Connector.doomed = file;
      Connector.CUTS_LEFT.set(2);
      remote.run(pipeline);
      remote.verify(pipeline);
    }

    assertThat(target.rows()).isEqualTo(source.rows());
    assertThat(Connector.CUTS_LEFT.get()).isNotPositive();
  }

  private void createMaskingSource() {
    defineSource("id int, v varchar").deletionVectors(true).create();
    source.append("(1, 'a'), (2, 'b')").cleanLog();
  }

  private void changeSource() {
    source.update("v = 'c'", "id = 2").append("(3, 'd')");
  }

  private void upload(String lake) throws IOException {
    relay.cut("", 0, String::length);
    for (FileInfo file : store.walk(source.location())) {
      String remote = lake + file.location().substring(folder.toString().length());
      if (store.stat(remote).isEmpty()) {
        store.replace(remote, store.read(file.location()));
      }
    }
  }

  private static Freshet throughRelay() {
    Freshet.Builder builder = Freshet.builder();
    S3Server.settings(relay.port()).forEach(builder::storage);
    return builder.open();
  }

  private static Freshet throughHadoop() {
    return Freshet.builder().storage("hadoop.fs.cut.impl", Connector.class.getName()).open();
  }

  private static int body(String answer) {
    return answer.indexOf("\r\n\r\n") + 4;
  }
}

package dev.freshet.internal.input.extract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Extract;
import dev.freshet.Interval;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.intervals.Times;
import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Transfers;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Fetches extracts as a run would, and shows their rows as text. */
abstract class Fetching {
  private static Database database;

  @TempDir Path dir;
  Session session;

  @BeforeAll
  static void startDatabase(@TempDir Path temp) {
    database = new Database(new Settings(500_000_000, 2, Locations.of(temp)));
  }

  @AfterAll
  static void stopDatabase() {
    database.close();
  }

  @BeforeEach
  void openSession() {
    session = database.open();
  }

  @AfterEach
  void closeSession() {
    session.close();
  }

  Delivery fetch(Extract extract, Field... firstLoad) {
    return extracts()
        .fetch(session, ExtractSpec.behind(extract), List.of(firstLoad), Optional.empty());
  }

  Delivery fetch(Extract extract, Window window) {
    return extracts().fetch(session, ExtractSpec.behind(extract), List.of(), Optional.of(window));
  }

  Extract file(String name, String text) {
    return file(name, text.getBytes(StandardCharsets.UTF_8));
  }

  Extract file(String name, byte[] bytes) {
    try {
      Files.createDirectories(dir.resolve(name).getParent());
      Files.write(dir.resolve(name), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Extract.files(dir, name);
  }

  List<String> rows(Delivery delivery) {
    String cells =
        Sql.each(delivery.fields(), field -> "coalesce(" + field.quoted() + "::varchar, 'null')");
    return session
        .rows("select concat_ws('|', " + cells + ") from " + delivery.relation() + " order by 1")
        .stream()
        .map(row -> row.text(0))
        .toList();
  }

  static String types(Delivery delivery) {
    return Sql.each(delivery.fields(), field -> field.name() + " " + field.type());
  }

  static Field[] fields(Delivery delivery) {
    return delivery.fields().toArray(Field[]::new);
  }

  static Window window(String from, String until, String zone, Map<String, String> scope) {
    ZoneId in = ZoneId.of(zone);
    return new Window(
        new Interval(
            Times.parse(from, in).orElseThrow(), Times.parse(until, in).orElseThrow(), scope),
        "at",
        in);
  }

  void assertRefused(Extract extract, String... message) {
    assertThatThrownBy(() -> fetch(extract))
        .isInstanceOf(FreshetException.class)
        .hasMessageContainingAll(message);
  }

  static Extracts extracts() {
    return new Extracts(
        new LocalStorage(new Transfers()),
        Fetching.class.getClassLoader(),
        new ParsedGlobs(database));
  }
}

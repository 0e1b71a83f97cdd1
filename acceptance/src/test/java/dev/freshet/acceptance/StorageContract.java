package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.internal.storage.Transfers;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every kind of storage must do. */
abstract class StorageContract {
  @TempDir Path temp;
  Storage storage;
  String root;

  abstract Map<String, String> settings();

  abstract String newRoot();

  ClassLoader connectors() {
    return getClass().getClassLoader();
  }

  @BeforeEach
  void open() {
    storage = Storages.open(settings(), Locations.of(temp.resolve("temp")), connectors());
    root = newRoot();
  }

  @AfterEach
  void closingLeavesNoLocalFile() throws IOException {
    storage.close();
    assertThat(new LocalStorage(new Transfers()).walk(Locations.of(temp.resolve("temp"))))
        .isEmpty();
  }

  @Test
  void createNeverOverwrites() throws IOException {
    storage.create(root + "/log/0.json", bytes("first"));
    assertThatThrownBy(() -> storage.create(root + "/log/0.json", bytes("second")))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> storage.create(root + "/log/0.json", bytes("first")))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(storage.read(root + "/log/0.json")).isEqualTo(bytes("first"));
    assertThat(storage.walk(root)).extracting(FileInfo::name).containsExactly("0.json");
  }

  @Test
  void listsOneFolderInOrderFromAName() throws IOException {
    for (String name :
        List.of("t/10.json", "t/09.json", "t/11.json", "t/1", "t/sub/12.json", "t2/13.json")) {
      storage.replace(root + "/" + name, bytes(name));
    }
    assertThat(storage.list(root + "/t", "10.json"))
        .extracting(FileInfo::location)
        .containsExactly(root + "/t/10.json", root + "/t/11.json");
    assertThat(storage.list(root + "/t", "")).hasSize(4);
    assertThat(storage.walk(root + "/t")).hasSize(5);
    assertThat(storage.list(root + "/none", "")).isEmpty();
    assertThat(storage.walk(root + "/none")).isEmpty();
  }

  @Test
  void readsRangesAndTellsMissingFromShort() throws IOException {
    String file = root + "/digits";
    storage.replace(file, bytes("old"));
    storage.replace(file, bytes("0123456789"));
    assertThat(storage.read(file, 3, 4)).isEqualTo(bytes("3456"));
    assertThat(storage.stat(file).orElseThrow().size()).isEqualTo(10);
    assertThatThrownBy(() -> storage.read(file, 8, 4)).isInstanceOf(EOFException.class);
    assertThatThrownBy(() -> storage.read(file, 20, 4)).isInstanceOf(EOFException.class);
    storage.delete(file);
    storage.delete(file);
    assertThat(storage.stat(file)).isEmpty();
    assertThatThrownBy(() -> storage.read(file)).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void oddNamesStayAsTheyAre() throws IOException {
    String file = root + "/p=a b+c%20é&x/g[1]#'.csv";
    storage.publish(Locations.of(Files.writeString(temp.resolve("made"), "rows")), file).get();
    assertThat(storage.walk(root)).extracting(FileInfo::location).containsExactly(file);
    assertThat(storage.read(file)).isEqualTo(bytes("rows"));
    String local = storage.localize(storage.walk(root), Optional.empty()).paths().get(0);
    assertThat(local).endsWith("/p=a b+c%20é&x/g[1]#'.csv");
    assertThat(Locations.toPath(local)).hasContent("rows");
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}

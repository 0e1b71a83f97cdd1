package dev.freshet.acceptance;

import dev.freshet.Freshet;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Transfers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * Makes the archive of a stored format: every {@link Story} of that format as this build leaves it.
 * Run it once for each new format, with its number and the archive's path as arguments, and never
 * for an older one.
 */
final class StoredTables {
  static final int LAST_STEP = 2;

  private StoredTables() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createTempDirectory("stored-tables");
    try (Freshet freshet = Freshet.open();
        ZipOutputStream archive =
            new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
      for (Story story : Story.values()) {
        if (story.format() != Integer.parseInt(arguments[0])) {
          continue;
        }
        // A compaction and a checkpoint, and then a commit with masks on top of them.
        Path tables = story.play(freshet, folder.resolve(story.name()), LAST_STEP - 1);
        freshet.maintain(story.pipeline(tables, LAST_STEP - 1));
        story.advance(tables, LAST_STEP);
        story.run(freshet, tables, LAST_STEP);
      }
      for (FileInfo file :
          new LocalStorage(new Transfers())
              .walk(folder.toString()).stream()
                  .sorted(Comparator.comparing(FileInfo::location))
                  .toList()) {
        Path path = Path.of(file.location());
        archive.putNextEntry(
            new ZipEntry(folder.relativize(path).toString())
                .setLastModifiedTime(Files.getLastModifiedTime(path)));
        Files.copy(path, archive);
      }
    } finally {
      Folders.delete(folder);
    }
  }

  static void unpack(InputStream stored, Path folder) throws IOException {
    try (ZipInputStream archive = new ZipInputStream(stored)) {
      for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(archive, file);
        Files.setLastModifiedTime(file, entry.getLastModifiedTime());
      }
    }
  }
}

package dev.freshet.internal.table;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The files of one version, read when they are first needed. Thread-safe. */
final class LiveFiles {
  private @Nullable Supplier<List<DataFile>> loader;
  private @Nullable FileList listed;
  private @Nullable Map<String, DataFile> byId;

  LiveFiles(Supplier<List<DataFile>> loader) {
    this.loader = loader;
  }

  synchronized List<DataFile> all() {
    if (listed == null) {
      byId = byId(requireNonNull(loader).get());
      listed = FileList.of(byId.values());
      loader = null;
    }
    return listed;
  }

  synchronized Optional<DataFile> entryOf(DataFile file) {
    List<DataFile> all = all();
    if (byId == null) {
      byId = byId(all);
    }
    return Optional.ofNullable(byId.get(file.id()));
  }

  /** Those after the next commits. If these were never read, they come from {@code fresh}. */
  synchronized LiveFiles after(List<Commit> commits, Supplier<List<DataFile>> fresh) {
    LiveFiles next = new LiveFiles(fresh);
    next.listed = listed == null ? null : listed.after(commits);
    return next;
  }

  private static Map<String, DataFile> byId(List<DataFile> files) {
    Map<String, DataFile> byId = new LinkedHashMap<>();
    files.forEach(file -> byId.put(file.id(), file));
    return byId;
  }
}

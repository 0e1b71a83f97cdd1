package dev.freshet.internal.target.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.freshet.MaintenanceReport.FileKind;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.index.IndexFolder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells a table's own files from whatever else people keep in its folder. Pure. */
final class TableFolder {
  static final String LOG = "_delta_log";
  static final String STATE = "_freshet";
  static final String STAGING = "staging-";
  private static final String CHANGES = "_change_data";
  private static final Pattern DRAFT = Pattern.compile("\\..*[0-9a-f-]{36}\\.tmp");
  private static final Pattern VECTOR = Pattern.compile("deletion_vector_[0-9a-f-]{36}\\.bin");

  private final String table;
  private final Set<String> innerTables;

  TableFolder(String table, List<FileInfo> files) {
    this.table = table;
    this.innerTables =
        files.stream()
            .map(file -> Locations.parent(file.location()))
            .filter(folder -> Locations.name(folder).equals(LOG))
            .map(Locations::parent)
            .filter(folder -> !folder.equals(table))
            .collect(toSet());
  }

  /** Empty for a file that is not ours to remove, and for log files, which expire by version. */
  Optional<FileKind> kindOf(FileInfo file) {
    if (innerTables.stream().anyMatch(inner -> file.location().startsWith(inner + "/"))) {
      return Optional.empty();
    }
    List<String> names = List.of(file.location().substring(table.length() + 1).split("/", -1));
    String top = names.get(0);
    if (top.equals(STATE)) {
      // The index has rules of its own.
      return names.size() > 2 && names.get(1).equals(IndexFolder.NAME)
          ? Optional.empty()
          : Optional.of(stateKind(names));
    }
    List<String> below =
        names.subList(top.equals(CHANGES) || top.equals(LOG) ? 1 : 0, names.size());
    if (below.stream().limit(Math.max(0, below.size() - 1)).anyMatch(TableFolder::isHidden)) {
      return Optional.empty();
    }
    if (DRAFT.matcher(file.name()).matches()) {
      return Optional.of(FileKind.TEMPORARY);
    }
    if (top.equals(LOG) || isHidden(file.name())) {
      return Optional.empty();
    }
    if (VECTOR.matcher(file.name()).matches()) {
      return Optional.of(FileKind.DELETION_VECTOR);
    }
    return file.name().endsWith(".parquet")
        ? Optional.of(top.equals(CHANGES) ? FileKind.CHANGE : FileKind.DATA)
        : Optional.empty();
  }

  private static FileKind stateKind(List<String> names) {
    boolean isDraft = DRAFT.matcher(names.get(names.size() - 1)).matches();
    return isDraft || names.stream().anyMatch(name -> name.startsWith(STAGING))
        ? FileKind.TEMPORARY
        : FileKind.STATE;
  }

  /** As in Hadoop, except that a partition column may start with an underscore. */
  private static boolean isHidden(String name) {
    return (name.startsWith("_") || name.startsWith(".")) && !name.contains("=");
  }
}

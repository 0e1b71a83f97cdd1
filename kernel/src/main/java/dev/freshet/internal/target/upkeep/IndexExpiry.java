package dev.freshet.internal.target.upkeep;

import dev.freshet.Lookup;
import dev.freshet.MaintenanceReport.ExpiredFile;
import dev.freshet.MaintenanceReport.FileKind;
import dev.freshet.Pipeline;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Tables;
import dev.freshet.internal.table.index.KeyIndex;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Finds and removes the key index's dead files. No retention applies, as they can be made anew. */
record IndexExpiry(Storage storage, Tables tables, KeyIndex index) {
  List<ExpiredFile> find(Pipeline pipeline, Snapshot target) {
    try {
      return index.folderOf(target.location()).dead(() -> live(pipeline, target)).stream()
          .map(file -> new ExpiredFile(file.location(), FileKind.TEMPORARY, file.size()))
          .toList();
    } catch (IOException e) {
      throw Problems.storage(target.location(), e);
    }
  }

  List<ExpiredFile> remove(Pipeline pipeline, Snapshot target) {
    List<ExpiredFile> dead = find(pipeline, target);
    for (ExpiredFile file : dead) {
      try {
        storage.delete(file.location());
      } catch (IOException e) {
        throw Problems.storage(file.location(), e);
      }
    }
    return dead;
  }

  private Map<String, List<DataFile>> live(Pipeline pipeline, Snapshot target) {
    Map<String, List<DataFile>> live = new HashMap<>();
    Stream.concat(
            Stream.of(pipeline.source().table()),
            pipeline.lookups().values().stream().map(Lookup::table))
        .flatMap(Optional::stream)
        .forEach(input -> filesOf(input).ifPresent(files -> live.put(input, files)));
    List<DataFile> own = new ArrayList<>(target.files().files());
    Progress.all(target).values().forEach(record -> record.states().values().forEach(own::addAll));
    live.put(target.location(), own);
    return live;
  }

  /** Tidying the target does not depend on its inputs being in reach. */
  private Optional<List<DataFile>> filesOf(String input) {
    try {
      return Optional.of(
          tables.at(input).current().map(table -> table.files().files()).orElse(List.of()));
    } catch (FreshetException e) {
      LoggerFactory.getLogger(IndexExpiry.class).debug("Kept the key index of {}", input, e);
      return Optional.empty();
    }
  }
}

package dev.freshet.internal.input.extract;

import dev.freshet.Pipeline;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.PathLiteral;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.files.FileExtract;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import dev.freshet.spi.Sql;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows of a glob of text as Parquet while a call reads it chunk by chunk. It is parsed
 * again only if its files or its column types have changed.
 */
public final class ParsedGlobs {
  private record Parsed(
      List<FileInfo> files,
      ZoneId zone,
      List<Field> given,
      TypedRows rows,
      List<Warning> warnings) {
    boolean serves(FileExtract glob, FetchRequest request) {
      return files.equals(glob.files())
          && zone.equals(request.zone())
          && (given.equals(request.firstLoad()) || rows.fields().equals(request.firstLoad()));
    }
  }

  /** One glob's copy, which lasts until no call and no run uses it. */
  private final class Shelf {
    private final Session owner = database.open();
    private int users;
    private String folder = "";
    private @Nullable Parsed parsed;

    synchronized TypedRows read(FileExtract glob, FetchRequest request) {
      if (parsed != null && parsed.serves(glob, request)) {
        // A run that is given the types guesses none, and so has nothing to say of them.
        if (parsed.given().equals(request.firstLoad())) {
          parsed.warnings().forEach(request::warn);
        }
        return parsed.rows();
      }
      List<Warning> warnings = new ArrayList<>();
      TypedRows rows = glob.read(request.warningTo(warnings::add));
      warnings.forEach(request::warn);
      if (!rows.isText() || rows.fields().isEmpty()) {
        return rows;
      }
      String stale = folder;
      if (!stale.isEmpty()) {
        request.session().onClose(() -> Folders.delete(Locations.toPath(stale)));
      }
      parsed = null;
      folder = owner.newFolder();
      String file = folder + "/rows.parquet";
      request
          .session()
          .execute(
              "copy (from %s) to %s (format parquet, row_group_size_bytes '48MB', write_bloom_filter false)"
                  .formatted(rows.relation(), Sql.text(file)));
      String relation =
          "(from read_parquet(%s, hive_partitioning = false, can_have_nan = true))"
              .formatted(PathLiteral.of(file));
      parsed =
          new Parsed(
              glob.files(),
              request.zone(),
              request.firstLoad(),
              new TypedRows(relation, rows.fields(), true),
              warnings);
      return parsed.rows();
    }
  }

  private final Database database;
  private final Map<ExtractSpec, Shelf> shelves = new HashMap<>();

  public ParsedGlobs(Database database) {
    this.database = database;
  }

  /** Does work that reads so many chunks of a pipeline's source. */
  public void during(Pipeline pipeline, long chunks, Runnable work) {
    ExtractSpec spec = pipeline.source().extract().map(ExtractSpec::behind).orElse(null);
    if (chunks < 2 || spec == null || !(spec.origin() instanceof Origin.Glob)) {
      work.run();
      return;
    }
    synchronized (this) {
      shelves.computeIfAbsent(spec, absent -> new Shelf()).users++;
    }
    try {
      work.run();
    } finally {
      release(spec);
    }
  }

  TypedRows read(FileExtract glob, FetchRequest request) {
    Shelf shelf;
    synchronized (this) {
      shelf = request.interval().isEmpty() ? null : shelves.get(request.spec());
      if (shelf != null) {
        shelf.users++;
        request.session().onClose(() -> release(request.spec()));
      }
    }
    return shelf == null ? glob.read(request) : shelf.read(glob, request);
  }

  private synchronized void release(ExtractSpec spec) {
    Shelf shelf = shelves.get(spec);
    if (shelf != null && --shelf.users == 0) {
      shelves.remove(spec);
      shelf.owner.close();
    }
  }
}

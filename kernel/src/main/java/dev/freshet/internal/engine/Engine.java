package dev.freshet.internal.engine;

import dev.freshet.RunListener;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.extract.Extracts;
import dev.freshet.internal.input.extract.ParsedGlobs;
import dev.freshet.internal.sql.BigIntegers;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.Tables;
import dev.freshet.internal.table.delta.DeletionVectors;
import dev.freshet.internal.table.delta.DeltaTables;
import dev.freshet.internal.table.index.IndexLimits;
import dev.freshet.internal.table.index.KeyIndex;
import dev.freshet.internal.table.scan.HeldFiles;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.upkeep.Upkeep;
import dev.freshet.internal.view.Analysis;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** What the runs of one instance share. */
public final class Engine implements AutoCloseable {
  private static final int KEPT_PIPELINES = 256;

  /** Each check is a query too. */
  private static final int KEPT_QUERIES = 4 * KEPT_PIPELINES;

  private final Database database;
  private final Storage storage;
  private final Plugins plugins;
  private final Clock clock;
  private final List<RunListener> listeners;

  private final Tables tables;
  private final ParsedGlobs parsedGlobs;
  private final DeletionVectors masks;
  private final KeyIndex keyIndex;
  private final HeldFiles heldFiles;
  private final Cache<Analysis.Key, Analysis> analyses = Cache.ofSize(KEPT_QUERIES);
  private final Cache<String, Commit> checkedUpTo = Cache.ofSize(KEPT_PIPELINES);

  public Engine(
      Database database,
      Storage storage,
      Plugins plugins,
      Clock clock,
      List<RunListener> listeners,
      IndexLimits indexLimits) {

    this.database = database;
    this.storage = storage;
    this.plugins = plugins;
    this.clock = clock;
    this.listeners = listeners;
    this.tables = new DeltaTables(storage, clock);
    this.parsedGlobs = new ParsedGlobs(database);
    this.masks = new DeletionVectors(storage);
    this.keyIndex =
        new KeyIndex(
            storage,
            database.settings().tempFolder(),
            Math.min(Runtime.getRuntime().maxMemory() / 3, database.settings().memoryBytes() / 4),
            indexLimits);
    this.heldFiles = new HeldFiles(database);
    BigIntegers.install(database);
  }

  public Database database() {
    return database;
  }

  public Storage storage() {
    return storage;
  }

  public Plugins plugins() {
    return plugins;
  }

  public Clock clock() {
    return clock;
  }

  public Tables tables() {
    return tables;
  }

  public Scans scans(Session session) {
    return new Scans(session, storage, masks, keyIndex.access(), heldFiles);
  }

  public Upkeep upkeep() {
    return new Upkeep(storage, tables, keyIndex, clock, () -> scans(database.open()));
  }

  public Extracts extracts() {
    return new Extracts(storage, plugins.loader(), parsedGlobs);
  }

  public ParsedGlobs parsedGlobs() {
    return parsedGlobs;
  }

  /** Drops what is cached of a target's rows and its inputs'. */
  public void forgetRowsOf(String target) {
    heldFiles.clear();
    keyIndex.erase(target);
  }

  public Cache<Analysis.Key, Analysis> analyses() {
    return analyses;
  }

  /** Tells every listener. One that fails does not affect the work. */
  public void tell(Consumer<RunListener> event) {
    for (RunListener listener : listeners) {
      try {
        event.accept(listener);
      } catch (RuntimeException e) {
        LoggerFactory.getLogger(Engine.class).warn("A listener failed", e);
      }
    }
  }

  /**
   * For each progress record, the newest commit of its target that is known to have left its rows
   * alone.
   */
  public Cache<String, Commit> checkedUpTo() {
    return checkedUpTo;
  }

  @Override
  public void close() {
    try {
      database.close();
    } finally {
      storage.close();
    }
  }
}

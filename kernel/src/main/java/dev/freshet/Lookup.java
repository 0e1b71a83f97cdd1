package dev.freshet;

import dev.freshet.internal.storage.Locations;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table that the SQL joins to, pinned for each run. Immutable. */
public final class Lookup implements Serializable {
  private static final long serialVersionUID = 1L;

  private final @Nullable String table;
  private final @Nullable Extract extract;
  private final boolean restate;

  private Lookup(@Nullable String table, @Nullable Extract extract, boolean restate) {
    this.table = table;
    this.extract = extract;
    this.restate = restate;
  }

  /** The Delta table at a path or URL. */
  public static Lookup delta(String location) {
    return new Lookup(Locations.normalize(location), null, true);
  }

  /** The files that match a glob. A copy is kept in the target's state. */
  public static Lookup files(String glob) {
    return of(Extract.files(glob));
  }

  /** An extract, for files that need a format or column types. A copy is kept in state. */
  public static Lookup of(Extract extract) {
    return new Lookup(null, extract, true);
  }

  /** Whether rows are recomputed when the lookup is revised, which is the default. */
  public Lookup restate(boolean restate) {
    return new Lookup(table, extract, restate);
  }

  /** The absolute path or URL, if this is a Delta table. */
  public Optional<String> table() {
    return Optional.ofNullable(table);
  }

  /** The extract, if this is not a Delta table. */
  public Optional<Extract> extract() {
    return Optional.ofNullable(extract);
  }

  /** Whether rows are recomputed when the lookup is revised. */
  public boolean restates() {
    return restate;
  }
}

package dev.freshet;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to read, the SQL to run over it, and how to store the result. Immutable. */
public final class Pipeline implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final @Nullable String description;
  private final Source source;
  private final Map<String, Lookup> lookups;
  private final Map<String, Object> params;
  private final String sql;
  private final Target target;
  private final String strategy;
  private final Refresh refresh;
  private final List<String> key;
  private final List<String> ignoreColumns;
  private final List<String> droppedColumns;
  private final List<Check> checks;
  private final Map<String, Object> options;
  private final @Nullable Intervals intervals;
  private final Map<String, String> origins;

  private Pipeline(Builder builder, Source source, Target target) {
    this.name = builder.name;
    this.description = builder.description;
    this.source = source;
    this.lookups = Collections.unmodifiableMap(new LinkedHashMap<>(builder.lookups));
    this.params = Collections.unmodifiableMap(new LinkedHashMap<>(builder.params));
    this.sql = Objects.requireNonNullElse(builder.sql, "select * from source");
    this.target = target;
    String keyless = source.loadsOnlyNewFiles() ? "append" : "view";
    this.strategy =
        Objects.requireNonNullElse(builder.strategy, builder.key.isEmpty() ? keyless : "merge");
    this.refresh = builder.refresh;
    this.key = builder.key;
    this.ignoreColumns = builder.ignoreColumns;
    this.droppedColumns = List.of();
    this.checks = List.copyOf(builder.checks);
    this.options = Collections.unmodifiableMap(new LinkedHashMap<>(builder.options));
    this.intervals = builder.intervals;
    this.origins = Map.copyOf(builder.origins);
  }

  private Pipeline(Pipeline other, String sql, List<String> dropped) {
    this.name = other.name;
    this.source = other.source;
    this.lookups = other.lookups;
    this.params = other.params;
    this.sql = sql;
    this.target = other.target;
    this.strategy = other.strategy;
    this.refresh = other.refresh;
    this.key = other.key;
    this.ignoreColumns = Stream.concat(other.ignoreColumns.stream(), dropped.stream()).toList();
    this.droppedColumns = List.copyOf(dropped);
    this.checks = other.checks;
    this.options = other.options;
    this.intervals = other.intervals;
    this.origins = other.origins;
    this.description = other.description;
  }

  /** Starts a pipeline. Its progress is stored in the target under this name. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /**
   * Starts a pipeline from the fields of a pipeline file, for a tool that has them as maps, lists
   * and scalars.
   *
   * @param folder where relative paths start
   * @param origin what errors call the place that the fields came from
   * @throws FreshetException {@code INVALID_PIPELINE}
   */
  public static Builder builder(Map<String, ?> fields, Path folder, String origin) {
    PipelineFile file = PipelineFile.of(fields, folder, origin);
    file.origins().forEach(file.builder()::origin);
    return file.builder();
  }

  /** As {@link #read(Path, Map)}, with the file's own defaults. */
  public static Pipeline read(Path file) {
    return read(file, Map.of());
  }

  /**
   * Reads a YAML pipeline file. Its relative paths start at its folder. The file is trusted code:
   * it can run programs and read the environment.
   *
   * @param params values in place of the file's {@code params}, spelled as on the command line
   * @throws FreshetException {@code INVALID_PIPELINE} with the file and line, {@code
   *     INVALID_ARGUMENT} or {@code LIMIT_EXCEEDED}
   */
  public static Pipeline read(Path file, Map<String, String> params) {
    List<Pipeline> pipelines = readAll(List.of(file), params);
    if (pipelines.size() > 1) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          file + " gives " + pipelines.size() + " pipelines, by 'for_each'.",
          "Read it with Chain.read.");
    }
    return pipelines.get(0);
  }

  static List<Pipeline> readAll(List<Path> files, Map<String, String> params) {
    List<Pipeline> pipelines = new ArrayList<>();
    List<FreshetException> failures = new ArrayList<>();
    for (Path path : files) {
      try {
        for (PipelineFile file : PipelineFile.read(path, params, System.getenv())) {
          file.origins().forEach(file.builder()::origin);
          pipelines.add(file.build());
        }
      } catch (FreshetException e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw PipelineFile.together(failures);
    }
    PipelineFile.requireUsed(params.keySet(), pipelines);
    return pipelines;
  }

  /** The name under which progress is stored. */
  public String name() {
    return name;
  }

  /** What it is for, in its author's words. */
  public Optional<String> description() {
    return Optional.ofNullable(description);
  }

  /** What the SQL sees as {@code source}. Without one, it has neither a table nor an extract. */
  public Source source() {
    return source;
  }

  /** False for a pipeline that has only inputs, or none. */
  public boolean hasSource() {
    return source.table().isPresent() || source.extract().isPresent();
  }

  /** The other tables that the SQL sees, by name: its inputs and its lookups. */
  public Map<String, Lookup> lookups() {
    return lookups;
  }

  /** The values of the SQL's {@code $name} parameters. */
  public Map<String, Object> params() {
    return params;
  }

  /** One DuckDB SELECT. */
  public String sql() {
    return sql;
  }

  /** The table that is kept up to date. */
  public Target target() {
    return target;
  }

  /** The strategy's name. */
  public String strategy() {
    return strategy;
  }

  /** Whether a run works from the changes or recomputes. */
  public Refresh refresh() {
    return refresh;
  }

  /** The output columns that identify a row. */
  public List<String> key() {
    return key;
  }

  /** The output columns that are written but never compared or hashed. */
  public List<String> ignoreColumns() {
    return ignoreColumns;
  }

  /** The rules that each commit is held to. */
  public List<Check> checks() {
    return checks;
  }

  /** The strategy's options. */
  public Map<String, Object> options() {
    return options;
  }

  /** How the source is cut into chunks of time, if it is. */
  public Optional<Intervals> intervals() {
    return Optional.ofNullable(intervals);
  }

  /**
   * Where a field such as {@code key} or {@code options.sequence_by} was written, as in {@code
   * orders.yaml line 7}. Empty for a pipeline built in Java.
   */
  public Optional<String> origin(String field) {
    return Optional.ofNullable(origins.get(field));
  }

  /** The same pipeline with other SQL, whose null in each dropped column counts for no change. */
  public Pipeline withSql(String sql, List<String> droppedColumns) {
    return new Pipeline(this, sql, droppedColumns);
  }

  /** The ignored columns that {@link #withSql} added. */
  public List<String> droppedColumns() {
    return droppedColumns;
  }

  @Override
  public String toString() {
    return "pipeline '" + name + "'";
  }

  /** Collects a pipeline's fields. Not thread-safe. */
  public static final class Builder {
    private final String name;
    private final Map<String, Lookup> lookups = new LinkedHashMap<>();
    private final Map<String, Object> params = new LinkedHashMap<>();
    private final Map<String, Object> options = new LinkedHashMap<>();
    private final Map<String, String> origins = new LinkedHashMap<>();
    private final List<Check> checks = new ArrayList<>();
    private @Nullable String description;
    private @Nullable Source source;
    private @Nullable Target target;
    private @Nullable Intervals intervals;
    private @Nullable String sql;
    private @Nullable String strategy;
    private Refresh refresh = Refresh.AUTO;
    private List<String> key = List.of();
    private List<String> ignoreColumns = List.of();

    private Builder(String name) {
      this.name = name;
    }

    /** Says what it is for. No run depends on it. */
    public Builder description(String description) {
      this.description = description;
      return this;
    }

    /** Adds a table or an extract that the SQL reads by this name. Any input may change. */
    public Builder input(String name, Lookup input) {
      return lookup(name, input);
    }

    /**
     * Sets what the SQL sees as {@code source}: the one input whose commits or extracts order a
     * history, or whose intervals are loaded.
     */
    public Builder source(Source source) {
      this.source = source;
      return this;
    }

    /** Adds a table that the SQL can join to the source. It is an input like any other. */
    public Builder lookup(String name, Lookup lookup) {
      lookups.put(name, lookup);
      return this;
    }

    /** Binds {@code $name} in the SQL to a string, a number or a boolean. */
    public Builder param(String name, Object value) {
      if (!(value instanceof String || value instanceof Number || value instanceof Boolean)) {
        throw invalid(
            "has a parameter '" + name + "' that is not a string, a number or a boolean",
            "Pass it as text and cast it in the SQL.");
      }
      params.put(name, value);
      return this;
    }

    /** Sets the SQL. The default is {@code select * from source}. */
    public Builder sql(String sql) {
      this.sql = sql;
      return this;
    }

    /** Sets the table to keep up to date. Required. */
    public Builder target(Target target) {
      this.target = target;
      return this;
    }

    /** Says whether runs work from the changes or recompute. The default is to choose. */
    public Builder refresh(Refresh refresh) {
      this.refresh = refresh;
      return this;
    }

    /** Names the strategy. The default is {@code merge} with a key, and {@code view} without. */
    public Builder strategy(String strategy) {
      this.strategy = strategy;
      return this;
    }

    /** Names the output columns that identify a row. */
    public Builder key(String... columns) {
      this.key = List.of(columns);
      return this;
    }

    /** Names output columns that are written but never compared or hashed. */
    public Builder ignoreColumns(String... columns) {
      this.ignoreColumns = List.of(columns);
      return this;
    }

    /** Sets an option of the strategy to a scalar, a list or a map, as a pipeline file would. */
    public Builder option(String name, Object value) {
      options.put(name, frozen(value));
      return this;
    }

    /** Adds a rule that the target must meet, as each commit would leave it. */
    public Builder check(Check check) {
      if (checks.stream().anyMatch(other -> other.name().equals(check.name()))) {
        throw invalid("has two checks named '" + check.name() + "'", "Rename one of them.");
      }
      checks.add(check);
      return this;
    }

    /** Reads the source one interval of time at a time. */
    public Builder intervals(Intervals intervals) {
      this.intervals = intervals;
      return this;
    }

    Builder origin(String field, String place) {
      origins.put(field, place);
      return this;
    }

    /**
     * Checks what can be checked without reading a table.
     *
     * @throws FreshetException {@code INVALID_PIPELINE}
     */
    public Pipeline build() {
      if (!name.matches("[\\p{L}\\p{N}_.-]{1,200}")) {
        throw invalid(
            "has a name that cannot be stored", "Use up to 200 letters, digits, '_', '-' and '.'.");
      }
      if (target == null) {
        throw invalid("has no target", "Set 'target'.");
      }
      if (source != null
          && intervals != null
          && (source.loadsOnlyNewFiles() || source.cursor().isPresent())) {
        throw invalid(
            "has intervals beside 'only_new' or a 'cursor'",
            "Each says by itself what is read next. Keep one.");
      }
      if (source == null && intervals != null) {
        throw invalid(
            "has intervals and no source",
            "Make the input whose intervals are loaded the 'source'.");
      }
      if (source == null && sql == null) {
        throw invalid(
            lookups.isEmpty() ? "has no source" : "has no sql",
            "Set 'source', or 'inputs' and the 'sql' over them.");
      }
      Set<String> tables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      tables.add("source");
      for (String lookup : lookups.keySet()) {
        if (!tables.add(lookup)) {
          throw lookup.equalsIgnoreCase("source") && source == null
              ? invalid(
                  "has an input named '" + lookup + "'", "Rename it, or make it the 'source'.")
              : invalid("has two inputs named '" + lookup + "'", "Rename one of them.");
        }
      }
      if (tables.contains("target")
          && checks.stream().anyMatch(check -> check.kind() == Check.Kind.OFFENDERS)) {
        throw invalid(
            "has an input named 'target', and its checks know the target by that name",
            "Rename the input.");
      }
      return new Pipeline(this, Objects.requireNonNullElse(source, Source.NONE), target);
    }

    private static Object frozen(Object value) {
      if (value instanceof Map<?, ?> map) {
        return Collections.unmodifiableMap(new LinkedHashMap<>(map));
      }
      return value instanceof List<?> list ? List.copyOf(list) : value;
    }

    private FreshetException invalid(String problem, String remedy) {
      return new FreshetException(
          ErrorCode.INVALID_PIPELINE, "pipeline '" + name + "' " + problem + ".", remedy);
    }
  }
}

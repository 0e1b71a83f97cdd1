package dev.freshet.internal.input.extract;

import dev.freshet.Interval;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.extract.command.Commands;
import dev.freshet.internal.input.extract.convert.CallerRows;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.files.FileExtract;
import dev.freshet.internal.input.extract.files.Globs;
import dev.freshet.internal.input.extract.jdbc.JdbcQuery;
import dev.freshet.internal.input.extract.jdbc.ResultSets;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Storage;
import dev.freshet.spi.Sql;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Fetches extracts of every kind. */
public final class Extracts {
  private final Storage storage;
  private final ClassLoader drivers;
  private final ParsedGlobs parsed;

  public Extracts(Storage storage, ClassLoader drivers, ParsedGlobs parsed) {
    this.parsed = parsed;
    this.storage = storage;
    this.drivers = drivers;
  }

  /**
   * Reads the extract. With a window, only the rows inside it are delivered.
   *
   * @param firstLoadTypes the columns of earlier text extracts, whose types this one must keep
   */
  public Delivery fetch(
      Session session, ExtractSpec extract, List<Field> firstLoadTypes, Optional<Window> window) {
    ExtractSpec spec = forWindow(extract, window);
    List<Warning> warnings = new ArrayList<>();
    FetchRequest request =
        new FetchRequest(
            session,
            spec,
            spec.columns().stream().map(column -> FetchRequest.resolve(session, column)).toList(),
            firstLoadTypes,
            window.map(Window::interval),
            window.map(Window::column).orElse(""),
            window.map(Window::zone).orElse(ZoneOffset.UTC),
            warnings::add);
    Optional<FileExtract> files = files(request);
    TypedRows rows = files.isPresent() ? parsed.read(files.get(), request) : read(request);
    String relation =
        window.isEmpty() || rows.fields().isEmpty()
            ? rows.relation()
            : confine(request, rows, window.get());
    // Text has been copied by now, while Parquet is read again by each query.
    Optional<FileExtract> inPlace = files.filter(unused -> !rows.isText());
    return new Delivery(
        relation,
        rows.fields(),
        rows.isText(),
        warnings.stream().distinct().toList(),
        files.map(FileExtract::bytes).orElse(0L),
        () -> inPlace.ifPresent(FileExtract::requireUnchanged),
        rows.blame());
  }

  /**
   * A glob as extracts of about this many bytes each, and any other extract as it is. Each infers
   * types from its own files, so for text all must be given the same first-load types.
   */
  public List<ExtractSpec> split(ExtractSpec spec, long bytes) {
    if (!(spec.origin() instanceof Origin.Glob glob)) {
      return List.of(spec);
    }
    List<FileInfo> files = Globs.expand(storage, glob);
    List<ExtractSpec> shares = new ArrayList<>();
    int first = 0;
    long size = 0;
    for (int end = 1; end <= files.size(); end++) {
      size += files.get(end - 1).size();
      if (size >= bytes || end == files.size()) {
        shares.add(
            ExtractSpec.of(new Origin.Share(glob, List.copyOf(files.subList(first, end))))
                .over(spec));
        first = end;
        size = 0;
      }
    }
    return shares;
  }

  private Optional<FileExtract> files(FetchRequest request) {
    Origin origin = request.spec().origin();
    if (origin instanceof Origin.Share share) {
      return Optional.of(new FileExtract(storage, share.files(), FileInfo::location));
    } else if (origin instanceof Origin.Glob glob) {
      return Optional.of(new FileExtract(storage, Globs.expand(storage, glob), FileInfo::location));
    } else if (origin instanceof Origin.Command command) {
      return Optional.of(Commands.run(storage, request, command));
    }
    return Optional.empty();
  }

  private TypedRows read(FetchRequest request) {
    Origin origin = request.spec().origin();
    if (origin instanceof Origin.Jdbc jdbc) {
      return JdbcQuery.run(request, jdbc, drivers);
    } else if (origin instanceof Origin.Result result) {
      return ResultSets.read(request, result);
    } else if (origin instanceof Origin.Rows rows) {
      return CallerRows.read(request, rows);
    } else if (origin instanceof Origin.Records records) {
      return CallerRows.read(request, records);
    }
    return CallerRows.read(request, (Origin.Arrow) origin);
  }

  private static ExtractSpec forWindow(ExtractSpec spec, Optional<Window> window) {
    if (!(spec.origin() instanceof Origin.PerInterval function)) {
      return spec;
    }
    Interval interval =
        window
            .map(Window::interval)
            .orElseThrow(
                () ->
                    ExtractErrors.misuse(
                        "Extract.perInterval is used without intervals.",
                        "Give the pipeline intervals, or use another kind of extract."));
    ExtractSpec fetched;
    try {
      fetched = function.fetcher().fetch(interval);
    } catch (Exception e) {
      throw ExtractErrors.thrownBy(function, e);
    }
    return forWindow(fetched.over(spec), window);
  }

  /** The rows inside the window. */
  private static String confine(FetchRequest request, TypedRows rows, Window window) {
    String inside = window.condition(rows.fields());
    // A glob stands for all of time, so its other rows are expected, and statistics skip them.
    Origin origin = request.spec().origin();
    boolean isGlob = origin instanceof Origin.Glob || origin instanceof Origin.Share;
    String query =
        Sql.of(
                """
            select (select count(*) from {rows} where {time} is null),
              (select count(*) from {rows} where {time} is not null and {inside} is not true)""")
            .with("rows", rows.relation())
            .with("time", window.timeField(rows.fields()).quoted())
            .with("inside", isGlob ? "true" : inside)
            .build();
    Row counts = request.session().rows(query).get(0);
    if (counts.number(0) > 0) {
      request.warn(window.timelessRows(counts.number(0)));
    }
    if (counts.number(1) > 0) {
      request.warn(
          new Warning(
              "ROWS_OUTSIDE_INTERVAL",
              "dropped %s of the rows from %s, for lying outside the interval or scope that was asked for. Such a row is loaded only with its own interval."
                  .formatted(counts.number(1), origin)));
    }
    return "(select * from %s where %s)".formatted(rows.relation(), inside);
  }
}

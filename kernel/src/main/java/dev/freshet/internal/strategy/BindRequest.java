package dev.freshet.internal.strategy;

import dev.freshet.Pipeline;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.wording.Places;
import dev.freshet.internal.wording.Spelling;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Option;
import dev.freshet.spi.Request;
import dev.freshet.spi.Strategy;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A pipeline as its strategy sees it. */
record BindRequest(
    Session session, Pipeline declared, List<Column> output, BooleanSupplier linearity)
    implements Request {
  @Override
  public boolean isRowWise() {
    return linearity.getAsBoolean();
  }

  @Override
  public String pipeline() {
    return declared.name();
  }

  @Override
  public Origin origin() {
    if (declared.intervals().isPresent()) {
      return Origin.INTERVALS;
    }
    if (declared.source().extract().isEmpty()) {
      return Origin.DELTA;
    }
    return declared.source().isPartial() ? Origin.PARTIAL_EXTRACT : Origin.EXTRACT;
  }

  @Override
  public List<Column> compared() {
    List<Column> ignored = columns(declared.ignoreColumns(), "ignore_columns");
    return output.stream().filter(column -> !ignored.contains(column)).toList();
  }

  @Override
  public List<Column> dropped() {
    return columns(declared.droppedColumns(), "sql");
  }

  @Override
  public List<Column> key() {
    return columns(declared.key(), "key");
  }

  @Override
  public Optional<Column> intervalColumn() {
    return declared.intervals().map(intervals -> column(intervals.column(), "intervals.column"));
  }

  @Override
  public <T> Optional<T> option(Option<T> option) {
    Object raw = declared.options().get(option.name());
    if (raw == null) {
      return option.defaultValue();
    }
    return Optional.of(
        option
            .read(raw)
            .orElseThrow(
                () ->
                    new FreshetException(
                        ErrorCode.INVALID_PIPELINE,
                        Places.at(declared, "options." + option.name())
                            + " sets '"
                            + option.name()
                            + "' to '"
                            + raw
                            + "'.",
                        "It takes " + option.type() + ".")));
  }

  @Override
  public Column column(String name, String field) {
    return output.stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new FreshetException(
                    ErrorCode.COLUMN_NOT_FOUND,
                    Places.at(declared, field)
                        + " names the column '"
                        + name
                        + "' in '"
                        + field
                        + "', and the SQL's output has none.",
                    Spelling.suggest(name, output.stream().map(Column::name).toList())));
  }

  @Override
  public String condition(String sql, String field) {
    String condition =
        "coalesce(" + Query.requireExpression(session, sql, field) + "::boolean, false)";
    try {
      session.describe(
          "(select "
              + condition
              + " from "
              + Field.noRows(Field.of(output))
              + " where "
              + condition
              + ")");
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.SQL_FAILED)) {
        throw e;
      }
      throw new FreshetException(
          ErrorCode.SQL_INVALID,
          Places.at(declared, field)
              + " has a condition in '"
              + field
              + "' that does not bind: "
              + Failures.reason(e),
          "Write a condition over the columns of the SQL's output.",
          e);
    }
    return condition;
  }

  List<Column> columns(Collection<String> names, String field) {
    return names.stream().map(name -> column(name, field)).distinct().toList();
  }

  void requireKnownOptions(Strategy strategy) {
    List<String> known = strategy.options().stream().map(Option::name).toList();
    for (String name : declared.options().keySet()) {
      if (!known.contains(name)) {
        throw new FreshetException(
            ErrorCode.INVALID_PIPELINE,
            Places.at(declared, "options." + name)
                + " sets the option '"
                + name
                + "', which the strategy '"
                + strategy.name()
                + "' does not have.",
            Spelling.suggest(name, known));
      }
    }
    strategy.options().forEach(this::option);
  }
}

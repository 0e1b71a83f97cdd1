package dev.freshet.internal.input.extract.files;

import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.input.extract.convert.Converter;
import dev.freshet.internal.input.extract.convert.ExactCast;
import dev.freshet.internal.input.extract.convert.ScalarText;
import dev.freshet.internal.input.extract.convert.ScalarText.Basis;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds out in which type and notation each column of text is to be read. */
final class TextTypes {
  private static final List<String> FLAGS = List.of("BOOLEAN");
  private static final List<String> NUMBERS = List.of("BIGINT", "DOUBLE");
  private static final List<String> TIMES = List.of("DATE", "TIMESTAMP", "TIMESTAMPTZ");

  /** A year, two separators, and no word that the spelling of a time has not. */
  private static final Pattern TIME_LIKE =
      Pattern.compile(
          "(?is)(?=.*\\d{4})(?=(.*[-./\\s]){2})([-+\\d.,:/\\stz]|[ap]m|utc|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+)++");

  private final Converter text;
  private final FetchRequest request;
  private final List<Field> known;

  TextTypes(Converter text, List<Field> known) {
    this.text = text;
    this.request = text.request();
    this.known = known;
  }

  /** A known column as earlier loads spelled it, which takes no query, or else what fits. */
  ExactCast expected(TextColumn column) {
    Optional<Field> field = Fields.find(known, column.name());
    if (column.isPlain()) {
      String name = field.map(Field::name).orElse(column.name());
      String spelling = field.orElse(new Field(name, "")).spelling();
      return ExactCast.keep(new Field(name, column.stored().sql(), spelling), column.cell());
    }
    Optional<ColumnType> nested =
        column.json().map(JsonShape::type).filter(type -> !ExactCast.isScalar(type));
    if (nested.isPresent()) {
      return ExactCast.ofLeaves(
          new Field(field.map(Field::name).orElse(column.name()), nested.get().sql()),
          column.cell(),
          Basis.DECLARED,
          request.zone());
    }
    if (field.isEmpty()) {
      return infer(column);
    }
    Notation earlier = Notation.of(field.get());
    return cast(
        column,
        field.get(),
        earlier != Notation.DECIMAL_POINT && notations(column, field.get()).contains(earlier)
            ? earlier
            : Notation.STANDARD);
  }

  /** The column in another notation if one explains its values, or else as it was. */
  ExactCast respelled(TextColumn column, ExactCast expected) {
    if (notations(column, expected.field()).isEmpty()) {
      return expected;
    }
    ExactCast standard = cast(column, expected.field(), Notation.STANDARD);
    return inOtherNotation(column, expected.field())
        .orElse(fits(column, standard) ? standard : expected);
  }

  /** Looks again at numbers that were read as they stand, now that all columns have been seen. */
  void settleNumbers(List<TextColumn> columns, List<ExactCast> casts, boolean semicolons) {
    boolean commas =
        casts.stream().anyMatch(cast -> Notation.of(cast.field()) == Notation.DECIMAL_COMMA);
    for (int i = 0; i < columns.size(); i++) {
      TextColumn column = columns.get(i);
      Field field = casts.get(i).field();
      if (!column.hasPoints() || !notations(column, field).contains(Notation.DECIMAL_POINT)) {
        continue;
      }
      boolean statedFraction = request.declares(field.name()) && !field.duckType().isWholeNumber();
      if (commas || (semicolons && !statedFraction) || Notation.of(field) == Notation.MIXED) {
        // Where commas may be decimal, 1.000 may be a thousand.
        if (column.pointsMayGroup()) {
          casts.set(i, inOtherNotation(column, field).orElse(casts.get(i)));
        } else if (Notation.of(field) == Notation.STANDARD) {
          casts.set(
              i,
              new ExactCast(
                  Notation.DECIMAL_POINT.shownBy(field),
                  casts.get(i).value(),
                  casts.get(i).finding()));
        }
      }
      if (field.type().equals("DOUBLE") && column.mayCollide() && !request.declares(field.name())) {
        warnOfCollision(column, casts.get(i));
      }
    }
  }

  private ExactCast infer(TextColumn column) {
    String example = column.example();
    for (List<String> types : families(column)) {
      if (couldBe(example, types)) {
        for (String type : types) {
          ExactCast cast = cast(column, new Field(column.name(), type), Notation.STANDARD);
          if (fits(column, cast)) {
            if (type.equals("DOUBLE") && column.json().isEmpty()) {
              first(column, ScalarText.matches(column.cell(), "\\d+[eE]\\d+"))
                  .ifPresent(
                      code -> guessed(column, "numbers, although " + code + " may be a code"));
            }
            return cast;
          }
        }
        for (String type : types) {
          Optional<ExactCast> cast =
              inOtherNotation(column, new Field(column.name(), type))
                  .filter(other -> fits(column, other));
          if (cast.isPresent()) {
            warnOfNotation(column, types);
            return cast.get();
          }
        }
      }
    }
    warnIfMostlyTyped(column);
    return ExactCast.keep(new Field(column.name(), "VARCHAR"), column.cell());
  }

  /** JSON says itself what is a number, so "12" stays text. */
  static List<List<String>> families(TextColumn column) {
    Optional<JsonShape> json = column.json();
    if (json.isEmpty()) {
      return List.of(FLAGS, NUMBERS, TIMES);
    } else if (json.get().type() != Primitive.STRING) {
      return List.of(FLAGS, NUMBERS);
    }
    return json.get().hasOnlyStrings() ? List.of(TIMES) : List.of();
  }

  /** Saves the queries that one value already answers. */
  private boolean couldBe(String example, List<String> types) {
    if (types.equals(TIMES)) {
      return !example.isEmpty()
          && (request.spec().get(Setting.DATE_FORMAT).isPresent()
              || (example.length() < 50 && TIME_LIKE.matcher(example).matches()));
    }
    return example.matches(
        types.equals(FLAGS)
            ? "(?i)true|false"
            : "(?i)[-+\\x{2212}0-9.,e'\\h]+|" + ScalarText.NOT_FINITE);
  }

  /**
   * The notation that explains every value. Of two that disagree, only an earlier load can choose.
   * Each is tried on the widest type, or 1.234 would be a thousand wherever fractions misfit.
   */
  private Optional<ExactCast> inOtherNotation(TextColumn column, Field field) {
    List<Notation> notations = notations(column, field);
    Field widest =
        new Field(field.name(), notations.contains(Notation.DAY_FIRST) ? "TIMESTAMPTZ" : "DOUBLE");
    List<Notation> fitting =
        notations.stream()
            .filter(notation -> fits(column, cast(column, widest, notation)))
            .toList();
    if (fitting.size() < 2) {
      return fitting.stream().findFirst().map(only -> cast(column, only.shownBy(field), only));
    }
    if (fitting.contains(Notation.of(field))) {
      return Optional.of(cast(column, field, Notation.of(field)));
    }
    Optional<String> doubt =
        first(
            column,
            fitting.get(0).rewrite(column.cell()) + " <> " + fitting.get(1).rewrite(column.cell()));
    if (doubt.isPresent()) {
      throw ExtractErrors.invalid(
          "%s in column '%s' can be read in two ways.".formatted(doubt.get(), field.name()),
          (fitting.contains(Notation.DAY_FIRST)
                  ? "Set 'date_format', for example to %d/%m/%Y or %m/%d/%Y"
                  : "Set 'decimal_separator' to '.' or ','")
              + ", or make the column varchar in 'columns'.");
    }
    return Optional.of(cast(column, field, fitting.get(0)));
  }

  /** The notations that are open to a column: none if a setting or JSON itself decides. */
  private List<Notation> notations(TextColumn column, Field field) {
    List<Notation> rivals = Notation.rivals(field);
    Setting setting =
        rivals.contains(Notation.DAY_FIRST) ? Setting.DATE_FORMAT : Setting.DECIMAL_SEPARATOR;
    return request.spec().get(setting).isPresent()
            || column.json().filter(JsonShape::hasNumbers).isPresent()
        ? List.of()
        : rivals;
  }

  private ExactCast cast(TextColumn column, Field field, Notation notation) {
    String cell = column.cell();
    if (field.type().equals("VARCHAR")) {
      return ExactCast.keep(field, cell);
    }
    String standard = notation.rewrite(cell);
    if (Notation.rivals(field).contains(Notation.DAY_FIRST)) {
      standard =
          request
              .spec()
              .get(Setting.DATE_FORMAT)
              .map(format -> Notation.formatted(cell, format))
              .orElse(standard);
    } else if (!Notation.rivals(field).isEmpty()
        && column.json().filter(JsonShape::hasNumbers).isEmpty()) {
      standard =
          request
              .spec()
              .get(Setting.DECIMAL_SEPARATOR)
              .map(
                  mark ->
                      (mark.equals(",") ? Notation.DECIMAL_COMMA : Notation.DECIMAL_POINT)
                          .rewrite(cell))
              .orElse(standard);
    }
    Basis inferred =
        Fields.find(known, field.name()).isPresent() ? Basis.FIRST_LOAD : Basis.GUESSED;
    return ExactCast.ofCell(
        field,
        cell,
        standard,
        request.declares(field.name()) ? Basis.DECLARED : inferred,
        request.zone());
  }

  private void warnOfNotation(TextColumn column, List<String> types) {
    if (types.equals(NUMBERS)) {
      guessed(column, "numbers with a decimal comma or grouped digits");
    } else if (column.json().isPresent() || column.example().matches("\\d{4}\\.\\d+\\.\\d+")) {
      guessed(column, "dates, such as " + ExtractErrors.shown(column.example()));
    }
  }

  private void warnOfCollision(TextColumn column, ExactCast cast) {
    String query =
        "select min(trim({cell})), max(trim({cell})) from {rows} group by {value} having min(trim({cell})) <> max(trim({cell})) limit 1";
    for (Row pair :
        request
            .session()
            .rows(
                Sql.of(query)
                    .with("cell", column.cell())
                    .with("rows", text.relation())
                    .with("value", cast.value())
                    .build())) {
      guessed(
          column,
          "numbers, so that %s and %s are the same"
              .formatted(ExtractErrors.shown(pair.text(0)), ExtractErrors.shown(pair.text(1))));
    }
  }

  /** A total, a unit or an "n/a" makes a column text for good, which the user may not expect. */
  private void warnIfMostlyTyped(TextColumn column) {
    if (!column.looksTyped() || families(column).isEmpty()) {
      return;
    }
    String sample =
        "(select * from %s where trim(%s) <> '' limit 200)"
            .formatted(text.relation(), column.cell());
    List<ExactCast> casts = new ArrayList<>();
    for (List<String> types : families(column)) {
      Field widest = new Field(column.name(), types.get(types.size() - 1));
      casts.add(cast(column, widest, Notation.STANDARD));
      notations(column, widest).forEach(notation -> casts.add(cast(column, widest, notation)));
    }
    Row fitting =
        request
            .session()
            .rows(
                "select %s from %s"
                    .formatted(Sql.each(casts, cast -> "count(" + cast.value() + ")"), sample))
            .get(0);
    int best =
        Collections.max(
            IntStream.range(0, casts.size()).boxed().toList(),
            Comparator.comparing(fitting::number));
    boolean isAmount =
        column.example().matches(".*[%\\p{Sc}].*|-?\\d*[.,]\\d+-?")
            || column.json().filter(JsonShape::hasNumbers).isPresent();
    if (fitting.number(best) > 0 || isAmount) {
      // Digits with a leading zero are a code, which nobody takes for a number.
      first(
              column,
              misfits(column, casts.get(best))
                  + " and not "
                  + ScalarText.matches(column.cell(), "0\\d+"))
          .ifPresent(
              odd ->
                  guessed(
                      column,
                      "text, because of "
                          + odd
                          + ". 'null_text' sets such a value aside, and the SQL can leave out a row of units or totals. If that line is the header, set 'skip_lines'"));
    }
  }

  private void guessed(TextColumn column, String what) {
    request.warn(
        new Warning(
            "TYPE_GUESSED",
            "column '%s' is read as %s. To settle its type, give it in 'columns', and rebuild if it is another."
                .formatted(column.name(), what)));
  }

  private boolean fits(TextColumn column, ExactCast cast) {
    return first(column, misfits(column, cast)).isEmpty();
  }

  private static String misfits(TextColumn column, ExactCast cast) {
    return "(case when (%s) is null then trim(%s) <> '' end)"
        .formatted(cast.value(), column.cell());
  }

  /** The first value that meets a condition, after its place. */
  private Optional<String> first(TextColumn column, String condition) {
    String query =
        "select pos, %s from %s where %s limit 1"
            .formatted(column.cell(), text.relation(), condition);
    return request.session().rows(query).stream()
        .findFirst()
        .map(row -> text.place().apply(row.number(0)) + ": " + ExtractErrors.shown(row.text(1)));
  }
}

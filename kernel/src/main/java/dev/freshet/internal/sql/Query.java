package dev.freshet.internal.sql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.Pipeline;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Term.Opaque;
import dev.freshet.internal.wording.Places;
import dev.freshet.internal.wording.Spelling;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A pipeline's SQL, checked and bound to the columns of its inputs. Immutable. */
public final class Query {
  /** The name of the source among the inputs. */
  public static final String SOURCE = "source";

  private static final Pattern COLLATE = Pattern.compile("(?i)\\bcollate\\b");

  private final String subject;
  private final SqlText text;
  private final Timed timed;
  private final Map<String, List<Field>> inputs;
  private final List<Field> output;
  private final Node root;
  private final List<Term> terms;
  private final List<Term> shaping;
  private final Map<String, Set<Field>> used = new HashMap<>();

  /** The SQL with a placeholder for the run's time, where it asks for the time. */
  private record Timed(Placeholders placeholders, JsonNode tree, String sql) {}

  private Query(
      String subject,
      SqlText text,
      Timed timed,
      Map<String, List<Field>> inputs,
      List<Field> output) {
    this.subject = subject;
    this.text = text;
    this.timed = timed;
    this.inputs = inputs;
    this.output = output;
    Resolver resolver = new Resolver(inputs, subject);
    Resolver.Resolved resolved = resolver.query(timed.tree(), null, null);
    this.root = resolved.node();
    this.terms = Binder.align(resolved.outputs(), output, subject);
    this.shaping = root.steps().flatMap(step -> step.shaping().stream()).toList();
    for (Term term :
        Terms.closure(
            Stream.of(terms, shaping, resolver.evaluated()).flatMap(List::stream).toList())) {
      if (term instanceof Term.Leaf leaf) {
        used.computeIfAbsent(leaf.use().input(), input -> new HashSet<>()).add(leaf.field());
      }
    }
  }

  /**
   * Checks and binds the pipeline's SQL. Reads no rows.
   *
   * @param inputs the columns of each input, {@link #SOURCE} among them if there is one
   * @throws FreshetException {@code SQL_INVALID}, {@code SQL_INEXACT} or {@code LIMIT_EXCEEDED}
   */
  public static Query analyse(Session session, Pipeline pipeline, Map<String, List<Field>> inputs) {
    return analyse(
        session,
        "the SQL of " + Places.at(pipeline, "sql"),
        pipeline.sql(),
        pipeline.params(),
        inputs);
  }

  /** The same for any SELECT, which errors call by the subject. */
  public static Query analyse(
      Session session,
      String subject,
      String sql,
      Map<String, Object> params,
      Map<String, List<Field>> inputs) {
    Map<String, List<Field>> declared = new TreeMap<>();
    inputs.forEach(
        (name, fields) ->
            declared.put(Binder.requireUnreserved(name, subject), List.copyOf(fields)));
    SqlText text = SqlText.read(sql, params, subject);
    JsonNode tree = ParseTree.of(session, text.executable(), subject);
    DeclaredInputs.require(tree, declared.keySet(), subject);
    String empty =
        with(
            declared.keySet(),
            name -> Field.noRows(Objects.requireNonNull(declared.get(name))),
            text.executable());
    List<Field> output = Binder.bind(session, empty, declared, subject);
    Query query =
        new Query(subject, text, timed(session, text, tree, declared, output), declared, output);
    Exactness.require(session, "from " + empty, subject);
    return query;
  }

  /**
   * Checks that the SQL is one SELECT that reads only these tables.
   *
   * @return the SQL without comments or a final semicolon, so that it can stand in parentheses
   */
  public static String requireSelect(Session session, String sql, Set<String> tables) {
    SqlText text = SqlText.read(sql, Map.of(), "the SQL");
    DeclaredInputs.require(ParseTree.of(session, text.executable(), "the SQL"), tables, "the SQL");
    return text.executable();
  }

  /**
   * Checks that the SQL is one repeatable expression over one row.
   *
   * @param field where the user wrote it, for errors
   * @return the expression in parentheses, without comments
   */
  public static String requireExpression(Session session, String sql, String field) {
    return RowExpression.parse(session, sql, field).sql();
  }

  /** The output's columns, with DuckDB's types. */
  public List<Field> output() {
    return output;
  }

  /**
   * The output as a relation.
   *
   * @param relations gives a relation for each input, with at least its {@link #usedColumns}
   * @param time the value of {@code now()}
   */
  public String over(UnaryOperator<String> relations, Instant time) {
    return with(
        inputs.keySet(),
        name -> {
          Set<Field> read = used.getOrDefault(name, Set.of());
          // The SQL may name columns whose values it never needs, as in "* exclude (c)".
          String columns =
              Sql.each(
                  fields(name),
                  field ->
                      (read.contains(field) ? "" : "null::" + field.type() + " as ")
                          + field.quoted());
          return "(select " + columns + " from " + relations.apply(name) + ")";
        },
        mark() + placeholders().fill(timed.sql(), name -> Placeholders.literal(time)) + mark());
  }

  /** The names of the inputs. */
  public Set<String> inputs() {
    return inputs.keySet();
  }

  /** The inputs that the SQL reads more than once. */
  public Set<String> repeatedInputs() {
    Set<String> seen = new HashSet<>();
    return root.uses().stream()
        .map(use -> use.input())
        .filter(input -> !seen.add(input))
        .collect(Collectors.toSet());
  }

  /** The SQL, with one of its {@link #placeholders} for the run's time. */
  public String text() {
    return timed.sql();
  }

  /** The inputs whose names the SQL uses for a table. */
  public Set<String> inputsRead() {
    Set<String> read = new HashSet<>();
    ParseTree.walk(
        tree(),
        node ->
            inputs.keySet().stream()
                .filter(input -> Names.same(input, ParseTree.text(node, "table_name")))
                .forEach(read::add));
    return read;
  }

  /** Whether an input's column of this name decides which rows there are. */
  public boolean filtersBy(String column) {
    return Terms.closure(shaping).stream()
        .anyMatch(
            term -> term instanceof Term.Leaf leaf && Names.same(leaf.field().name(), column));
  }

  /** The parse tree of {@link #text}. */
  public JsonNode tree() {
    return timed.tree();
  }

  public Placeholders placeholders() {
    return timed.placeholders();
  }

  /** The terms that decide which rows there are, and the values of the columns not named here. */
  public List<Term> deciding(Set<String> ignoredOutputs) {
    List<Term> deciding = new ArrayList<>(shaping);
    output.stream()
        .filter(field -> !ignoredOutputs.contains(field.name()))
        .forEach(field -> deciding.add(term(field.name())));
    return deciding;
  }

  /**
   * The columns of an input that can reach the output. Never empty, so that rows can be counted.
   */
  public List<Field> usedColumns(String input) {
    List<Field> read =
        fields(input).stream().filter(used.getOrDefault(input, Set.of())::contains).toList();
    return read.isEmpty() ? fields(input).subList(0, 1) : read;
  }

  /**
   * Checks that values such as {@code random()} reach only the ignored columns.
   *
   * @throws FreshetException {@code SQL_NOT_REPEATABLE}
   */
  public void requireRepeatable(Set<String> ignoredOutputs) {
    unrepeatable(shaping)
        .ifPresent(
            cause -> {
              throw new FreshetException(
                  ErrorCode.SQL_NOT_REPEATABLE,
                  subject
                      + " lets "
                      + cause
                      + " decide which rows it gives, and that differs from run to run.",
                  "Use a parameter or an input for the value, or filter when you read the target.");
            });
    for (Field field : output) {
      if (ignoredOutputs.stream().noneMatch(field.name()::equalsIgnoreCase)) {
        unrepeatable(List.of(term(field.name())))
            .ifPresent(
                cause -> {
                  throw new FreshetException(
                      ErrorCode.SQL_NOT_REPEATABLE,
                      subject
                          + " computes '"
                          + field.name()
                          + "' from "
                          + cause
                          + ", which differs from run to run.",
                      "Add '"
                          + field.name()
                          + "' to 'ignore_columns', or compute it from the inputs alone.");
                });
      }
    }
  }

  /** The output's floats that come from a sum or the like, and so vary with the order of rows. */
  public Set<String> approximateColumns() {
    return output.stream()
        .filter(field -> field.duckType().contains("DOUBLE", "FLOAT"))
        .map(Field::name)
        .filter(
            name ->
                Terms.closure(List.of(term(name))).stream()
                    .anyMatch(
                        part ->
                            part instanceof Opaque opaque
                                && opaque.kind() == Opaque.Kind.ARITHMETIC_AGGREGATE))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Whether any text in the SQL may have a collation. Inputs have none. */
  public boolean mayCollate() {
    return COLLATE.matcher(text.executable()).find();
  }

  /** Whether a query computes this SQL itself, from a relation that {@link #over} gave. */
  public boolean isPartOf(String query) {
    return query.contains(mark());
  }

  /** Such a query, once for each of this SQL's {@link Reorderings}. */
  public List<String> reordered(Session session, String query) {
    int start = query.indexOf(mark()) + mark().length();
    String own = query.substring(start, query.indexOf(mark(), start));
    String names = " _fr_moved(" + Sql.each(output, Field::quoted) + ")";
    return Reorderings.of(session, own).stream()
        .map(variant -> query.replace(enclosed(mark() + own + mark()), enclosed(variant) + names))
        .toList();
  }

  /** The SQL with its parameters' values, ready to be put in parentheses. */
  public String executable() {
    return text.executable();
  }

  /** The SQL with its parameters' values, free of spacing, comments and the case of words. */
  public String canonical() {
    return text.canonical();
  }

  /** As {@link #canonical()}, with these values, for SQL that has not been bound. */
  public static String canonical(Pipeline pipeline, Map<String, Object> params) {
    return SqlText.read(pipeline.sql(), params, "the SQL of " + pipeline).canonical();
  }

  /** As {@link #spelling()}, for SQL that has not been bound. */
  public static String spelling(Pipeline pipeline) {
    SqlText text = SqlText.read(pipeline.sql(), pipeline.params(), "the SQL of " + pipeline);
    return String.join(" ", WordCase.words(text.executable()));
  }

  /** The source column that an output column copies unchanged, if there is one. */
  public Optional<String> sourceOf(String outputColumn) {
    Set<Optional<String>> origins =
        Terms.cases(List.of(term(outputColumn))).stream()
            .map(
                one ->
                    one.get(0) instanceof Term.Leaf leaf && leaf.use().isSource()
                        ? Optional.of(leaf.field().name())
                        : Optional.<String>empty())
            .collect(Collectors.toSet());
    return origins.size() == 1 ? origins.iterator().next() : Optional.empty();
  }

  /** Whether a source column is at most copied: no other value, and no row, depends on it. */
  public boolean onlyCopies(String sourceColumn) {
    List<Term> computed = new ArrayList<>(shaping);
    output.stream()
        .filter(field -> sourceOf(field.name()).isEmpty())
        .forEach(field -> computed.add(term(field.name())));
    return Terms.closure(computed).stream()
        .noneMatch(
            term ->
                term instanceof Term.Leaf leaf
                    && leaf.use().isSource()
                    && leaf.field().name().equalsIgnoreCase(sourceColumn));
  }

  /** The last step of the SQL. */
  public Node root() {
    return root;
  }

  /** How an output column is computed. */
  public Term term(String outputColumn) {
    for (int i = 0; i < output.size(); i++) {
      if (output.get(i).name().equalsIgnoreCase(outputColumn)) {
        return terms.get(i);
      }
    }
    List<String> names = output.stream().map(Field::name).toList();
    throw new FreshetException(
        ErrorCode.COLUMN_NOT_FOUND,
        subject + " has no output column '" + outputColumn + "'.",
        Spelling.suggest(outputColumn, names));
  }

  /** All columns of an input. */
  public List<Field> fields(String input) {
    return Objects.requireNonNull(inputs.get(input), input);
  }

  /** Names the SQL in errors. */
  @Override
  public String toString() {
    return subject;
  }

  static Optional<String> unrepeatable(List<Term> terms) {
    return Terms.closure(terms).stream()
        .flatMap(
            term ->
                term instanceof Opaque opaque
                        && (opaque.kind() == Opaque.Kind.PER_RUN
                            || opaque.kind() == Opaque.Kind.RANDOM)
                    ? Stream.of(opaque.label())
                    : Stream.empty())
        .findFirst();
  }

  /** The SQL's words, in the case in which they were written. */
  public String spelling() {
    return String.join(" ", WordCase.words(text.executable()));
  }

  /** As {@link #spelling}, with only the words whose case can reach a row. Runs one statement. */
  public String spellingThatCounts(Session session) {
    String bound = with(inputs.keySet(), name -> Field.noRows(fields(name)), text.executable());
    return String.join(" ", WordCase.thatCount(session, text.executable(), "from " + bound));
  }

  private static Timed timed(
      Session session,
      SqlText text,
      JsonNode parsed,
      Map<String, List<Field>> inputs,
      List<Field> output) {
    Placeholders placeholders = Placeholders.beside(text.executable());
    JsonNode tree = Syntax.withoutPositions(parsed);
    Predicate<String> isColumn =
        name ->
            inputs.values().stream()
                .flatMap(List::stream)
                .anyMatch(field -> Names.same(field.name(), name));
    JsonNode timed =
        ClockCalls.replace(session, tree, placeholders.of(Placeholders.CLOCK), isColumn);
    if (timed.equals(tree)) {
      return new Timed(placeholders, tree, text.executable());
    }
    // DuckDB names a column after its expression, and that has changed.
    String sql =
        "select * from (%s) _fr_timed(%s)"
            .formatted(Syntax.print(session, timed), Sql.each(output, Field::quoted));
    return new Timed(placeholders, timed, sql);
  }

  /** A comment that stands before and after this SQL inside a larger query. */
  private String mark() {
    return "/* " + placeholders().of("sql") + " */";
  }

  private static String with(Set<String> inputs, UnaryOperator<String> relation, String sql) {
    String tables =
        Sql.each(inputs, name -> Sql.name(name) + " as not materialized " + relation.apply(name));
    return "("
        + (tables.isEmpty() ? "" : "with " + tables + " ")
        + "select * from "
        + enclosed(sql)
        + ")";
  }

  private static String enclosed(String sql) {
    return "(\n" + sql + "\n)";
  }
}

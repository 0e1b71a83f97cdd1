package dev.freshet.internal.sql;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Term.Opaque;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Has DuckDB bind SQL, and matches the columns that it finds with the resolver's. */
final class Binder {
  private static final String RESERVED = "_fr_";

  private Binder() {}

  static List<Field> bind(
      Session session, String relation, Map<String, List<Field>> inputs, String subject) {
    try {
      return session.describe(relation);
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.SQL_FAILED) && !e.code().equals(ErrorCode.FILE_DAMAGED)) {
        throw e;
      }
      String reason =
          Failures.reason(e).replaceFirst("^\\w+ Error: ", "").replaceFirst("(?s)\nUse SET .*", "");
      String remedy =
          reason.contains("extension")
              ? "Freshet loads no DuckDB extensions. Use the built-in functions."
              : inputs.entrySet().stream()
                  .map(input -> "'" + input.getKey() + "' has: " + columns(input.getValue()) + ".")
                  .collect(Collectors.joining("\n"));
      throw new FreshetException(
          ErrorCode.SQL_INVALID, subject + " does not bind: " + reason, remedy, e);
    }
  }

  private static String columns(List<Field> fields) {
    int shown = Math.min(fields.size(), 30);
    return Sql.each(fields.subList(0, shown), Field::name)
        + (shown < fields.size() ? " and " + (fields.size() - shown) + " more" : "");
  }

  /** The term of each column that DuckDB describes. */
  static List<Term> align(List<Output> outputs, List<Field> described, String subject) {
    for (int i = 0; i < outputs.size(); i++) {
      if (!outputs.get(i).isMany()
          && Output.named(outputs.subList(0, i), outputs.get(i).name())
              .filter(first -> !first.isMany())
              .isPresent()) {
        throw new FreshetException(
            ErrorCode.SQL_INVALID,
            subject + " gives two columns named '" + outputs.get(i).name() + "'.",
            "Rename one with AS, or leave it out with EXCLUDE.");
      }
    }
    List<Term> unnamed = Output.terms(outputs.stream().filter(Output::hidesNames).toList());
    long spreads = outputs.stream().filter(Output::isMany).count();
    List<Term> terms = new ArrayList<>();
    for (Field field : described) {
      Output named = Output.named(outputs, requireUnreserved(field.name(), subject)).orElse(null);
      boolean inPlace =
          spreads < 2
              && outputs.size() == described.size()
              && (outputs.get(terms.size()).hidesNames()
                  || outputs.get(terms.size()).equals(named));
      boolean elsewhere = spreads > 0;
      terms.add(
          inPlace
              ? outputs.get(terms.size()).term()
              : elsewhere
                      && named != null
                      && !named.isMany()
                      && described.stream()
                          .noneMatch(other -> Names.same(other.name(), field.name() + "_1"))
                  ? named.term()
                  : Opaque.of(
                      elsewhere && named == null && !field.name().matches("(?s).*_\\d+")
                          ? unnamed
                          : Output.terms(outputs)));
    }
    return List.copyOf(terms);
  }

  static String requireUnreserved(String name, String subject) {
    if (Names.folded(name).startsWith(RESERVED)) {
      throw new FreshetException(
          ErrorCode.SQL_INVALID,
          subject
              + " uses the name '"
              + name
              + "', and names that start with "
              + RESERVED
              + " are Freshet's own.",
          "Rename it.");
    }
    return name;
  }
}

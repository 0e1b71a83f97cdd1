package dev.freshet.internal.input.extract.spec;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.freshet.Interval;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Types;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One extract to fetch.
 *
 * @param declared the user's columns, with types as Delta stores them
 * @param firstLoad the columns that earlier text extracts had
 * @param timeColumn what the interval bounds
 * @param zone of times that have none
 */
public record FetchRequest(
    Session session,
    ExtractSpec spec,
    List<Field> declared,
    List<Field> firstLoad,
    Optional<Interval> interval,
    String timeColumn,
    ZoneId zone,
    Consumer<Warning> warnings) {
  public void warn(Warning warning) {
    warnings.accept(warning);
  }

  /** All columns whose types are settled, in the first load's order and spelling. */
  public List<Field> known() {
    return Fields.union(firstLoad, declared).stream()
        .map(field -> Fields.retyped(field, declared))
        .toList();
  }

  /** The same request, for some of its columns. */
  public FetchRequest only(Predicate<String> names) {
    return new FetchRequest(
        session,
        spec,
        declared.stream().filter(field -> names.test(field.name())).toList(),
        firstLoad.stream().filter(field -> names.test(field.name())).toList(),
        interval,
        timeColumn,
        zone,
        warnings);
  }

  public FetchRequest warningTo(Consumer<Warning> others) {
    return new FetchRequest(session, spec, declared, firstLoad, interval, timeColumn, zone, others);
  }

  public boolean declares(String column) {
    return Fields.find(declared, column).isPresent();
  }

  /** The columns with their declared types, all of which must be among them. */
  public List<Field> retype(List<Field> found) {
    declared.forEach(column -> Fields.require(found, column.name(), "columns"));
    return found.stream().map(field -> Fields.retyped(field, declared)).toList();
  }

  /** A JSON structure is the one place where DuckDB takes a type as a value and not as SQL. */
  public static String fromJson(String json, String type) {
    return "json_transform(%s, %s)".formatted(json, Sql.text(TextNode.valueOf(type).toString()));
  }

  /** A column as the user declared it, with the Delta type that holds it. */
  public static Field resolve(Session session, Field column) {
    String spelled = column.type().replaceFirst("(?i)^\\s*timestamp_ntz\\s*$", "timestamp");
    try {
      Field found = session.describe("(select " + fromJson("'null'", spelled) + ")").get(0);
      if (found.duckType().contains("VARIANT")) {
        throw ExtractErrors.misuse(
            "'columns' gives '%s' the type variant, which text does not have."
                .formatted(column.name()),
            "Declare it as varchar, and write %s::json::variant in the SQL."
                .formatted(column.quoted()));
      }
      return new Field(
          column.name(), Types.stored(new Field(column.name(), found.type())).type().sql());
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.SQL_FAILED)) {
        throw e;
      }
      throw ExtractErrors.misuse(
          "'columns' gives '%s' the unknown type %s."
              .formatted(column.name(), ExtractErrors.shown(column.type())),
          "Use a DuckDB type such as varchar, bigint, double, decimal(12,2), date or timestamptz.");
    }
  }
}

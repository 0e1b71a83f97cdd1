package dev.freshet.internal.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.freshet.Rows;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.storage.Locations;
import dev.freshet.spi.Sql;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Writes a relation in a file format. DuckDB finishes first, so a failure prints no half result.
 */
final class Export {
  private static final Pattern WIDE_INTEGER = Pattern.compile("(?<![\"\\w])U?HUGEINT(?![\"\\w])");
  private static final JsonFactory LENIENT =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private Export() {}

  static void write(Session session, String relation, Rows.Format format, OutputStream out)
      throws IOException {
    List<Field> fields = session.describe(relation);
    String texts =
        fields.stream().anyMatch(Export::hasVariants) ? Sql.each(fields, Export::asJson) : "*";
    switch (format) {
      case TABLE ->
          PrintedTable.write(session, "(select " + texts + " from " + relation + ")", fields, out);
      case CSV -> Files.copy(copy(session, texts, relation, "format csv, header"), out);
      case PARQUET ->
          Files.copy(
              copy(session, Sql.each(fields, Export::exact), relation, "format parquet"), out);
      case JSONL -> copyAsValidJson(copy(session, "*", relation, "format json"), out);
    }
    out.flush();
  }

  private static Path copy(Session session, String columns, String relation, String options) {
    String file = session.newFolder() + "/rows";
    session.execute(
        "copy (select "
            + columns
            + " from "
            + relation
            + ") to "
            + Sql.text(file)
            + " ("
            + options
            + ")");
    return Locations.toPath(file);
  }

  private static boolean hasVariants(Field field) {
    return field.duckType().contains("VARIANT");
  }

  /** A variant's own text has no quotes, so it cannot be read back. */
  private static String asJson(Field field) {
    return hasVariants(field)
        ? "if(%1$s is null, null, %1$s::json) as %1$s".formatted(field.quoted())
        : field.quoted();
  }

  /** The Parquet writer would round a 128-bit integer, and takes a variant only as a column. */
  private static String exact(Field field) {
    String type =
        hasVariants(field)
            ? "VARIANT"
            : WIDE_INTEGER.matcher(field.type()).replaceAll("DECIMAL(38,0)");
    return type.equals(field.type())
        ? field.quoted()
        : field.quoted() + "::" + type + " as " + field.quoted();
  }

  /** DuckDB writes NaN and Infinity bare, which JSON parsers refuse. */
  private static void copyAsValidJson(Path file, OutputStream out) throws IOException {
    Writer writer = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    try (BufferedReader lines = Files.newBufferedReader(file)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        writer
            .append(
                line.contains("NaN") || line.contains("Infinity") ? quoteNonNumbers(line) : line)
            .append('\n');
      }
    }
    writer.flush();
  }

  private static String quoteNonNumbers(String line) throws IOException {
    StringWriter valid = new StringWriter();
    try (JsonParser parser = LENIENT.createParser(line);
        JsonGenerator generator = LENIENT.createGenerator(valid)) {
      while (parser.nextToken() != null) {
        if (!parser.currentToken().isNumeric()) {
          generator.copyCurrentEvent(parser);
        } else if (parser.getText().matches("NaN|-?Infinity")) {
          generator.writeString(parser.getText());
        } else {
          generator.writeNumber(parser.getText());
        }
      }
    }
    return valid.toString();
  }
}

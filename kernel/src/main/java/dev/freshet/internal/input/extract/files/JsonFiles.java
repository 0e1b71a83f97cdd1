package dev.freshet.internal.input.extract.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Reads JSON Lines. DuckDB's own reader would round long numbers and lose the line of a fault. */
final class JsonFiles implements TextCopy.Parser {
  private static final int DEEPEST = 100;
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamWriteFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DEEPEST)
                  .maxStringLength(ExtractErrors.LONGEST_LINE)
                  .build())
          .build();

  private final FetchRequest request;
  private final JsonShape rows;

  private JsonFiles(FetchRequest request) {
    this.request = request;
    // Writers leave out keys that are null, so a known column need not occur at all.
    this.rows =
        new JsonShape(
            "", 0, 0, new ColumnType.Struct(request.known().stream().map(Types::stored).toList()));
  }

  static TypedRows read(FetchRequest request, List<ExtractFile> files) {
    files.stream()
        .filter(file -> files.size() > 1 && file.head().isEmpty())
        .limit(1)
        .forEach(
            file ->
                request.warn(
                    new Warning(
                        "EMPTY_FILE",
                        file.name() + " is empty. If it should have rows, deliver it again.")));
    JsonFiles reader = new JsonFiles(request);
    TextCopy text = TextCopy.of(request, files, reader);
    reader.warnOfMixedValues();
    return TextTable.of(request, text, reader.columns(), false);
  }

  @Override
  public List<TextColumn> columns() {
    return rows.members().stream().map(JsonShape::scalars).toList();
  }

  @Override
  public int width() {
    return rows.members().size();
  }

  @Override
  public boolean mayCut() {
    return true;
  }

  private void warnOfMixedValues() {
    for (JsonShape shape : rows.members()) {
      shape
          .mixedPlace()
          .ifPresent(
              place ->
                  request.warn(
                      new Warning(
                          "TYPE_GUESSED",
                          "'%s' is read as text, since no other type holds all of its values. To settle its type, give it in 'columns', and rebuild if it is another."
                              .formatted(place))));
    }
  }

  @Override
  public void read(int number, ExtractFile file, Spool.@Nullable Slot row, LongPredicate ended) {
    long line = 1;
    try (JsonParser in = JSON.createParser(file.text(request.spec()))) {
      // A copy finds repeated keys more cheaply by itself, and leaves the message to a look.
      in.configure(JsonParser.Feature.STRICT_DUPLICATE_DETECTION, row == null);
      JsonValues values = new JsonValues(JSON, in, file, rows);
      // One array of objects is the same rows in another wrapping.
      boolean wrapped = in.nextToken() == JsonToken.START_ARRAY && file.from() == 0;
      for (JsonToken token = wrapped ? in.nextToken() : in.currentToken();
          token != null;
          token = in.nextToken()) {
        line = in.currentTokenLocation().getLineNr();
        if (token == JsonToken.START_OBJECT) {
          values.row(line, row);
          if (!ended.test(line)) {
            return;
          }
        } else if (token != JsonToken.END_ARRAY && token != JsonToken.VALUE_NULL) {
          throw ExtractErrors.invalid(
              "%s holds %s, which is not an object."
                  .formatted(file.at(line), ExtractErrors.shown(in.getText())),
              "Write one JSON object on each line.");
        }
      }
    } catch (StreamConstraintsException e) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          file.at(line) + " is past a limit: " + reason(e) + ".",
          "Nothing was committed. Deliver such values as Parquet.");
    } catch (JsonProcessingException e) {
      long found = e.getLocation() == null ? line : e.getLocation().getLineNr();
      throw ExtractErrors.invalid(
          "%s is not valid JSON%s: %s."
              .formatted(
                  file.at(found),
                  found > line ? ", or line " + line + " is incomplete" : "",
                  reason(e)),
          "Correct the line: JSON has no comments and no comma before a bracket. If it is the last, the file may be cut: deliver it again.");
    } catch (IOException e) {
      throw file.unreadable(request.spec(), e);
    }
  }

  private static String reason(JsonProcessingException failure) {
    return failure
        .getOriginalMessage()
        .replaceFirst("(?s) \\((start marker|for |[0-9]+, from).*", "")
        .replaceAll("\\p{Cc}", "?");
  }
}

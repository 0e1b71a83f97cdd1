package dev.freshet.internal.input.extract.files;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A CSV file's records as FastCSV splits them, with its failures in Freshet's words. */
final class CsvRecords extends AbstractBaseCsvCallbackHandler<Boolean> implements AutoCloseable {
  static final String AFTER_QUOTE = " has text after a closing quote.";

  /** No text holds this non-character, so as the quote it turns quoting off. */
  private static final String NO_QUOTE = "\uffff";

  /**
   * One record.
   *
   * @param cells null where a field is empty and has no quotes
   * @param quoted the fields that were in quotes
   */
  record Line(long number, List<@Nullable String> cells, BitSet quoted) {
    List<String> filled() {
      return cells.stream()
          .filter(Objects::nonNull)
          .map(String::strip)
          .filter(cell -> !cell.isEmpty())
          .toList();
    }

    boolean allQuoted() {
      return quoted.cardinality() == cells.size();
    }

    boolean isSpaced() {
      return cells.stream().skip(1).allMatch(cell -> cell != null && cell.startsWith(" "));
    }
  }

  private final ExtractFile file;
  private final ExtractSpec spec;
  private final CsvReader<Boolean> reader;
  private final Iterator<Boolean> lines;

  // The current record. Its fields lie one after the other in the text.
  private long number = 1;
  private char[] text = new char[256];
  private int[] starts = new int[17];
  private boolean[] quoted = new boolean[16];
  private int size;

  private CsvRecords(ExtractFile file, ExtractSpec spec, char delimiter, char quote, Reader in) {
    this.file = file;
    this.spec = spec;
    this.reader =
        CsvReader.builder()
            .fieldSeparator(delimiter)
            .quoteCharacter(quote)
            .trimWhitespacesAroundQuotes(true)
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .maxBufferSize(ExtractErrors.LONGEST_LINE)
            .build(this, in);
    this.lines = reader.iterator();
  }

  static CsvRecords open(ExtractFile file, ExtractSpec spec, char delimiter) {
    char quote = (spec.get(Setting.QUOTE).orElse("\"") + NO_QUOTE).charAt(0);
    char escape = spec.get(Setting.ESCAPE).map(mark -> mark.charAt(0)).orElse(quote);
    if (quote == delimiter) {
      throw ExtractErrors.misuse(
          "'quote' is also the delimiter.", "Give 'delimiter' another character.");
    }
    try {
      Reader text = file.text(spec);
      return new CsvRecords(
          file,
          spec,
          delimiter,
          quote,
          escape == quote ? text : new DoubledQuotes(text, quote, escape));
    } catch (IOException e) {
      throw file.unreadable(spec, e);
    }
  }

  /** Passes over lines, whatever quotes they hold. */
  void skip(long count) {
    try {
      reader.skipLines((int) count);
    } catch (CsvParseException | UncheckedIOException e) {
      throw explain(e);
    }
  }

  /** Moves to the next record. False at the end. */
  boolean next() {
    try {
      return lines.hasNext() && lines.next();
    } catch (CsvParseException | UncheckedIOException e) {
      throw explain(e);
    }
  }

  /** The line on which the record starts. */
  long number() {
    return number;
  }

  int size() {
    return size;
  }

  char[] text() {
    return text;
  }

  /** Where a field starts in the text, and the one before it ends. */
  int start(int field) {
    return starts[field];
  }

  boolean isQuoted(int field) {
    return quoted[field];
  }

  /** Whether these fields hold nothing but spaces. */
  boolean isBlank(int from, int to) {
    for (int i = starts[from]; i < starts[to]; i++) {
      if (text[i] != ' ') {
        return false;
      }
    }
    return true;
  }

  String field(int index) {
    return new String(text, starts[index], starts[index + 1] - starts[index]);
  }

  /** A copy of the record. */
  Line line() {
    Line line = new Line(number, new ArrayList<>(), new BitSet());
    for (int i = 0; i < size; i++) {
      line.cells().add(starts[i] < starts[i + 1] || quoted[i] ? field(i) : null);
      line.quoted().set(i, quoted[i]);
    }
    return line;
  }

  @Override
  protected void handleBegin(long line) {
    number = line;
    size = 0;
  }

  @Override
  protected void handleField(int index, char[] buffer, int offset, int length, boolean inQuotes) {
    int end = starts[index] + length;
    if (index == ExtractErrors.MOST_COLUMNS) {
      throw ExtractErrors.tooWide(file.at(number));
    } else if (end > ExtractErrors.LONGEST_LINE) {
      throw ExtractErrors.tooLong(file.at(number));
    }
    if (end > text.length) {
      text = Arrays.copyOf(text, Math.max(end, 2 * text.length));
    }
    if (index == quoted.length) {
      starts = Arrays.copyOf(starts, 2 * index + 1);
      quoted = Arrays.copyOf(quoted, 2 * index);
    }
    System.arraycopy(buffer, offset, text, starts[index], length);
    quoted[index] = inQuotes;
    size = index + 1;
    starts[size] = end;
  }

  @Override
  protected Boolean buildRecord() {
    return true;
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw file.unreadable(spec, e);
    }
  }

  private FreshetException explain(RuntimeException failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    String reason = String.valueOf(cause.getMessage());
    String place = file.at(number);
    if (cause instanceof FreshetException coded) {
      return coded;
    } else if (cause instanceof IOException io) {
      return file.unreadable(spec, io);
    } else if (reason.contains("buffer size")) {
      return ExtractErrors.tooLong(place);
    } else if (!reason.contains("quote")) {
      return ExtractErrors.invalid(
          file.name() + " has no header below the lines that are skipped.",
          "Deliver the file again, or correct 'skip_lines'.");
    }
    return new FreshetException(
        ErrorCode.EXTRACT_INVALID,
        place
            + (reason.contains("Unclosed") ? " opens a quote that is never closed." : AFTER_QUOTE),
        "Nothing was committed. If the file is cut, deliver it again. Otherwise set 'escape' if quotes within a field are not doubled, 'quote: none' if no field is quoted, or 'delimiter'.",
        cause);
  }
}

package dev.freshet.internal.input.extract.files;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.freshet.Warning;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Reads CSV files, and joins them by column name. */
final class CsvFiles implements TextCopy.Parser {
  private static final String QUOTING_GUESSED = "QUOTING_GUESSED";

  private final FetchRequest request;
  private final ExtractSpec spec;
  private final char[] nullText;
  private final boolean isEmptyNull;
  private final List<CsvLayout> layouts = new ArrayList<>();
  private final List<TextColumn> columns = new ArrayList<>();
  private final Map<String, Integer> indexes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Warning> warnings = new LinkedHashMap<>();

  private CsvFiles(FetchRequest request, ExtractSpec spec) {
    this.request = request;
    this.spec = spec;
    this.nullText = spec.get(Setting.NULL_TEXT).orElse("").toCharArray();
    this.isEmptyNull = spec.get(Setting.NULL_TEXT).filter(String::isEmpty).isPresent();
  }

  /**
   * Quotes are taken as RFC 4180 has them. Files that cannot be read so are read as Spark writes
   * them, or else, if they have tabs, as databases do: without quoting.
   */
  static TypedRows read(FetchRequest request, List<ExtractFile> files) {
    ExtractSpec spec = request.spec();
    CsvFiles standard = new CsvFiles(request, spec);
    try {
      return standard.read(files);
    } catch (FreshetException e) {
      if (!(e.getCause() instanceof CsvParseException)
          || spec.get(Setting.QUOTE).or(() -> spec.get(Setting.ESCAPE)).isPresent()) {
        throw e;
      }
      try {
        return new CsvFiles(request, spec.with(Setting.ESCAPE, '\\')).read(files);
      } catch (FreshetException second) {
        if (!(second.getCause() instanceof CsvParseException)) {
          throw second;
        } else if (!standard.hasDelimiter('\t') || !e.detail().contains(CsvRecords.AFTER_QUOTE)) {
          throw e;
        }
      }
      request.warn(
          quotingGuessed(
              e.detail().lines().findFirst().orElse("") + " So all quotes were taken for text."));
      return new CsvFiles(request, spec.with(Setting.QUOTE, "")).read(files);
    }
  }

  private TypedRows read(List<ExtractFile> files) {
    for (ExtractFile file : files) {
      addColumns(file, CsvLayout.detect(file, spec, request.known()));
    }
    for (int i = 0; i < files.size(); i++) {
      if (layouts.get(i).names().stream().filter(indexes::containsKey).count() < columns.size()) {
        warn(
            new Warning(
                "COLUMNS_DIFFER",
                files.get(i).name()
                    + " lacks columns that other files have. They are null in its rows."));
      }
    }
    TextCopy text = TextCopy.of(request, files, this);
    warnings.values().forEach(request::warn);
    return TextTable.of(request, text, columns, hasDelimiter(';'));
  }

  @Override
  public List<TextColumn> columns() {
    return columns;
  }

  /** Whether an escape lies within quotes depends on all quotes before it. */
  @Override
  public boolean mayCut() {
    return spec.get(Setting.ESCAPE).isEmpty();
  }

  private void addColumns(ExtractFile file, CsvLayout layout) {
    List<String> expected =
        request.firstLoad().isEmpty()
            ? columns.stream().map(TextColumn::name).toList()
            : Fields.names(request.firstLoad());
    if (!expected.isEmpty()
        && expected.stream()
            .noneMatch(name -> layout.names().stream().anyMatch(name::equalsIgnoreCase))) {
      throw ExtractErrors.invalid(
          "%s has none of the columns %s: it reads %s."
              .formatted(
                  file.at(layout.headerLine()),
                  ExtractErrors.shown(String.join(", ", expected)),
                  ExtractErrors.shown(String.join(", ", layout.names()))),
          "Check that it is the right file and has its header. If all columns were renamed, rebuild.");
    }
    layouts.add(layout);
    for (String name : layout.names()) {
      if (!name.isEmpty() && indexes.putIfAbsent(name, columns.size()) == null) {
        columns.add(TextColumn.of(request, name, columns.size()));
      }
    }
    if (layout.headerLine() > 1
        && spec.get(Setting.SKIP_LINES).isEmpty()
        && request.firstLoad().isEmpty()) {
      warn(
          new Warning(
              "TITLE_SKIPPED",
              file.at(layout.headerLine())
                  + " was taken as the header. If it is not, set 'skip_lines'."));
    }
  }

  @Override
  public void read(int file, ExtractFile piece, Spool.@Nullable Slot row, LongPredicate ended) {
    CsvLayout layout = layouts.get(file);
    int[] targets =
        layout.names().stream().mapToInt(name -> indexes.getOrDefault(name, -1)).toArray();
    BitSet lacking = new BitSet();
    lacking.set(0, columns.size());
    Arrays.stream(targets).filter(target -> target >= 0).forEach(lacking::clear);
    try (CsvRecords record = CsvRecords.open(piece, spec, layout.delimiter())) {
      if (piece.from() == 0) {
        record.skip(layout.headerLine() - 1);
        Unforeseen.unless(record.next() || row == null);
      }
      while (record.next()) {
        if (record.isBlank(0, record.size())) {
          continue;
        }
        fill(row, targets, record, piece, layout);
        for (int i = lacking.nextSetBit(0); row != null && i >= 0; i = lacking.nextSetBit(i + 1)) {
          row.part(i).putNull(0);
        }
        if (!ended.test(record.number())) {
          return;
        }
      }
    }
  }

  private void fill(
      Spool.@Nullable Slot row,
      int[] targets,
      CsvRecords record,
      ExtractFile file,
      CsvLayout layout) {
    int size = record.size();
    for (int i = 0; i < Math.max(targets.length, size); i++) {
      boolean named = i < targets.length && targets[i] >= 0;
      if (named && i < size) {
        Spool.Slot slot = row == null ? null : row.part(targets[i]);
        if (layout.delimiter() == '\t' && record.isQuoted(i)) {
          warnOfQuotedLines(record, i, file, row == null);
        }
        take(record, i, layout, columns.get(targets[i]), slot);
      } else if (named || (i >= targets.length && !record.isBlank(i, i + 1))) {
        throw ExtractErrors.invalid(
            "%s has %s fields, but the header on line %s has %s."
                .formatted(file.at(record.number()), size, layout.headerLine(), targets.length),
            "If this is the last line, the file may be cut. Otherwise put values that hold the delimiter in quotes, or set 'delimiter', 'escape' or 'skip_lines'.");
      } else if (i < size && !record.isBlank(i, i + 1)) {
        throw ExtractErrors.invalid(
            "%s has a value in field %s, which has no name in the header on line %s."
                .formatted(file.at(record.number()), i + 1, layout.headerLine()),
            "Name the column. If that line is a title, set 'skip_lines'.");
      }
    }
  }

  private void take(
      CsvRecords record,
      int field,
      CsvLayout layout,
      TextColumn column,
      Spool.@Nullable Slot slot) {
    char[] text = record.text();
    int from = record.start(field);
    int to = record.start(field + 1);
    boolean quoted = record.isQuoted(field);
    if (layout.spaced() && !quoted && field > 0 && from < to && text[from] == ' ') {
      from++;
    }
    boolean isNull =
        from == to
            ? !quoted || layout.quotesAll() || isEmptyNull
            : to - from == nullText.length
                && Arrays.equals(text, from, to, nullText, 0, nullText.length);
    if (!isNull) {
      column.take(text, from, to, slot, 0);
    } else if (slot != null) {
      slot.putNull(0);
    }
  }

  private void warnOfQuotedLines(CsvRecords record, int field, ExtractFile file, boolean looks) {
    String cell = record.field(field);
    if (cell.contains("\n")
        && cell.contains("\t")
        && spec.get(Setting.QUOTE).isEmpty()
        && !warnings.containsKey(QUOTING_GUESSED)) {
      Unforeseen.unless(looks);
      warn(
          quotingGuessed(
              file.at(record.number())
                  + " opens a quote, so the lines and tabs up to the next one were taken for one field."));
    }
  }

  private boolean hasDelimiter(char delimiter) {
    return layouts.stream().anyMatch(layout -> layout.delimiter() == delimiter);
  }

  /** Keeps the first of each kind. */
  private void warn(Warning warning) {
    warnings.putIfAbsent(warning.code(), warning);
  }

  private static Warning quotingGuessed(String how) {
    return new Warning(
        QUOTING_GUESSED, how + " Set 'quote' to none or to '\"' to say which is meant.");
  }
}

package dev.freshet.internal.input.extract.files;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.extract.files.CsvRecords.Line;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * How one CSV file is laid out.
 *
 * @param names the header's cells; empty where a column has no name
 * @param quotesAll whether every name is in quotes: such writers put a null in quotes too
 * @param spaced whether a space follows each delimiter, and so is no part of a value
 */
record CsvLayout(
    char delimiter, long headerLine, List<String> names, boolean quotesAll, boolean spaced) {
  /** The name of a first column that has none, as pandas and R write their index. */
  static final String INDEX = "_index";

  private static final int SAMPLE_RECORDS = 100;
  private static final int LONGEST_TITLE = 30;
  private static final Pattern VALUE = Pattern.compile("[-+]?[0-9][0-9.,:/ TZ+-]*");
  private static final Comparator<Guess> LIKELIER =
      Comparator.comparingLong(Guess::knownNames)
          .thenComparing(guess -> guess.width() > 1)
          .thenComparingLong(Guess::fitting)
          .thenComparingInt(Guess::width);

  /** A way to read the file, and the evidence for it. */
  private record Guess(char delimiter, Line header, long knownNames, long fitting) {
    int width() {
      return header.cells().size();
    }
  }

  static CsvLayout detect(ExtractFile file, ExtractSpec spec, List<Field> known) {
    List<Guess> guesses = new ArrayList<>();
    FreshetException failure = null;
    for (char delimiter : spec.get(Setting.DELIMITER).orElse(",;\t|").toCharArray()) {
      List<Line> sample = new ArrayList<>();
      try {
        sample(file, spec, delimiter, sample);
      } catch (FreshetException e) {
        if (!e.code().equals(ErrorCode.EXTRACT_INVALID)) {
          throw e;
        }
        // Either the delimiter is wrong, or reading the rows will meet the fault again.
        failure = failure == null ? e : failure;
      }
      if (!sample.isEmpty()) {
        guesses.add(guess(delimiter, sample, spec.get(Setting.SKIP_LINES).isEmpty(), known));
      }
    }
    if (guesses.isEmpty()) {
      throw failure != null
          ? failure
          : ExtractErrors.invalid(
              file.name() + " is empty: it has no header.",
              "Deliver the file again. An extract with no rows still has its header.");
    }
    Guess best = Collections.max(guesses, LIKELIER);
    List<String> names = new ArrayList<>();
    best.header().cells().forEach(cell -> names.add(cell == null ? "" : cell.strip()));
    for (int i = 0; names.get(i).isEmpty(); i++) {
      names.set(i, i == 0 ? INDEX : INDEX + (i + 1));
    }
    boolean spaced = names.size() > 1 && best.header().isSpaced();
    CsvLayout layout =
        new CsvLayout(
            best.delimiter(), best.header().number(), names, best.header().allQuoted(), spaced);
    layout.requireHeader(file, best, spec);
    return layout;
  }

  private static void sample(ExtractFile file, ExtractSpec spec, char delimiter, List<Line> into) {
    try (CsvRecords records = CsvRecords.open(file, spec, delimiter)) {
      records.skip(Integer.parseInt(spec.get(Setting.SKIP_LINES).orElse("0")));
      long size = 0;
      while (records.next()) {
        Line line = records.line();
        List<String> filled = line.filled();
        // Excel reads a first line such as "sep=;" as a hint.
        if (!filled.isEmpty() && !(line.number() == 1 && filled.get(0).matches("sep=.?"))) {
          into.add(line);
        }
        size += filled.stream().mapToInt(String::length).sum();
        if (into.size() == SAMPLE_RECORDS || size > ExtractErrors.LONGEST_LINE) {
          return;
        }
      }
    }
  }

  private static Guess guess(
      char delimiter, List<Line> sample, boolean mayHaveTitle, List<Field> known) {
    int at = mayHaveTitle ? headerIndex(sample, known) : 0;
    Line header = sample.get(at);
    long fitting =
        sample.stream()
            .skip(at)
            .filter(line -> line.cells().size() == header.cells().size())
            .count();
    return new Guess(delimiter, header, knownNames(header, known), fitting);
  }

  private static int headerIndex(List<Line> sample, List<Field> known) {
    int end = Math.min(sample.size(), LONGEST_TITLE);
    int mostKnown =
        IntStream.range(0, end)
            .boxed()
            .max(Comparator.comparingLong(i -> knownNames(sample.get(i), known)))
            .orElseThrow();
    if (knownNames(sample.get(mostKnown), known) > Math.min(1, known.size() - 1)
        && !known.isEmpty()) {
      return mostKnown;
    }
    // Without names to go by, a line is passed over only if it cannot head what follows.
    int widest = 0;
    for (int i = 1; i < end; i++) {
      Line above = sample.get(i - 1);
      Line line = sample.get(i);
      // A header may start with '#' too, but then a row with values follows it.
      boolean isComment =
          above.filled().get(0).startsWith("#")
              && (above.cells().size() != line.cells().size()
                  || (above.filled().get(0).startsWith("# ")
                      && i + 1 < sample.size()
                      && !looksLikeHeader(sample.get(i + 1))));
      widest = Math.max(widest, isComment ? 1 : above.filled().size());
      boolean setApart = widest == 1 || line.number() > above.number() + 1;
      if (setApart
          && line.filled().size() > widest
          && looksLikeHeader(line)
          && isTableWidth(sample, i)) {
        return i;
      }
    }
    return 0;
  }

  private static boolean isTableWidth(List<Line> sample, int index) {
    int width = sample.get(index).cells().size();
    return 2 * sample.stream().skip(index).filter(line -> line.cells().size() == width).count()
        > sample.size() - index;
  }

  private static boolean looksLikeHeader(Line line) {
    return line.filled().stream().noneMatch(cell -> VALUE.matcher(cell).matches());
  }

  private static long knownNames(Line line, List<Field> known) {
    return line.filled().stream().filter(cell -> Fields.find(known, cell).isPresent()).count();
  }

  private void requireHeader(ExtractFile file, Guess guess, ExtractSpec spec) {
    String place = file.at(headerLine);
    boolean startsWithValue = VALUE.matcher(guess.header().filled().get(0)).matches();
    if (guess.knownNames() == 0 && spec.get(Setting.SKIP_LINES).isEmpty() && startsWithValue) {
      throw ExtractErrors.invalid(
          "%s looks like a row, not a header: %s."
              .formatted(place, ExtractErrors.shown(String.join(String.valueOf(delimiter), names))),
          "Put a line of column names first. If these are the names, set 'skip_lines' to %s."
              .formatted(headerLine - 1));
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!name.isEmpty() && !seen.add(name)) {
        throw ExtractErrors.invalid(
            place + " names the column " + ExtractErrors.shown(name) + " twice.",
            "Names match without regard to case. Rename one.");
      }
    }
  }
}

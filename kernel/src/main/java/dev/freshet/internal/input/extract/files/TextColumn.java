package dev.freshet.internal.input.extract.files;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.input.extract.convert.ExactCast;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The scalars at one place in text, and what they have shown on their way in. That saves queries.
 * One thread looks at them, and then several may copy them.
 */
final class TextColumn {
  private static final int SAMPLE = 200;
  private static final Pattern TYPED =
      Pattern.compile(
          "(?i)[-+(\\p{Sc} ]*[0-9][-0-9.,:/etz+' ]*[)%\\p{Sc}]?|true|false|(\\d\\d?[- ])?\\p{L}{3,9}[- ](\\d\\d?,? )?\\d{4}");

  private final String name;
  private final int index;
  private final @Nullable ColumnType expected;
  private final @Nullable JsonShape json;

  /** The types in which every value so far is plain. */
  private final List<ColumnType> plain = new ArrayList<>();

  private ColumnType stored = Primitive.STRING;
  private boolean mayHavePoints;
  private String example = "";
  private int sampled;
  private int typed;

  /** Bit n is set if a value has n characters after its last point. */
  private long scales;

  /** The same, of the values that end in a zero. */
  private long paddedScales;

  /**
   * Starts one.
   *
   * @param expected its type, if that is settled
   */
  TextColumn(String name, int index, @Nullable ColumnType expected, @Nullable JsonShape json) {
    this.name = name;
    this.index = index;
    this.expected = expected;
    this.json = json;
    plain.addAll(expected == null ? PlainText.INFERRED : List.of(expected));
    plain.removeIf(type -> !PlainText.reads(type));
  }

  /** A column that is not of JSON. */
  static TextColumn of(FetchRequest request, String name, int index) {
    Optional<Field> known =
        Fields.find(request.declared(), name).or(() -> Fields.find(request.firstLoad(), name));
    return new TextColumn(
        name, index, known.map(field -> Types.stored(field).type()).orElse(null), null);
  }

  /** Looks at a value, or with a slot copies it. */
  void take(char[] text, int from, int to, Spool.@Nullable Slot slot, int level) {
    if (slot == null) {
      look(text, from, to);
    } else {
      slot.put(level, text, from, to);
      Unforeseen.unless(
          sampled > 0 || expected != null || new String(text, from, to - from).isBlank());
    }
    if ((slot == null || mayHavePoints) && to - from < Long.SIZE) {
      int point = to - 1;
      while (point >= from && text[point] != '.') {
        point--;
      }
      long scale = point < from ? 1 : 1L << (to - point - 1);
      long padded = point >= from && text[to - 1] == '0' ? scale : 0;
      if ((scale & ~scales) != 0 || (padded & ~paddedScales) != 0) {
        addScales(scale, padded);
      }
    }
  }

  private synchronized void addScales(long scale, long padded) {
    scales |= scale;
    paddedScales |= padded;
  }

  private void look(char[] text, int from, int to) {
    if (sampled < SAMPLE && expected == null) {
      String value = new String(text, from, to - from);
      if (!value.isBlank()) {
        example = sampled++ == 0 ? value.strip() : example;
        typed += value.length() < 50 && TYPED.matcher(value).matches() ? 1 : 0;
      }
    }
    for (int i = plain.size() - 1; i >= 0; i--) {
      if (PlainText.read(plain.get(i), text, from, to) == PlainText.NONE) {
        plain.remove(i);
      }
    }
  }

  /** Readies it for a look that meets the first values again. */
  void rewind() {
    sampled = 0;
    typed = 0;
  }

  /** Decides, from what has been seen, in which type the values are copied. */
  ColumnType settle(FetchRequest request) {
    stored = choose(request);
    mayHavePoints = expected == null ? typed > 0 && !isPlain() : isNumber(expected) && !isPlain();
    mayHavePoints |= stored == Primitive.DOUBLE || stored instanceof ColumnType.Decimal;
    return stored;
  }

  /** Whether that still holds, now that they have been. */
  boolean isSettled(FetchRequest request) {
    return !isPlain() || stored.equals(choose(request));
  }

  /** The type in which it is copied: its own if every value is plain, and else text. */
  ColumnType stored() {
    return stored;
  }

  boolean isPlain() {
    return !stored.equals(ExactCast.withTextLeaves(stored));
  }

  boolean isPlainAs(ColumnType type) {
    return type == Primitive.STRING || plain.contains(type);
  }

  private ColumnType choose(FetchRequest request) {
    if (json != null && !ExactCast.isScalar(json.type())) {
      return json.isPlain() ? json.type() : ExactCast.withTextLeaves(json.type());
    }
    for (ColumnType type : plain) {
      boolean fits =
          expected != null
              || (sampled > 0
                  && TextTypes.families(this).stream()
                      .anyMatch(family -> family.contains(type.sql())));
      if (fits && !needsText(request, new Field(name, type.sql()))) {
        return type;
      }
    }
    return Primitive.STRING;
  }

  /** Whether a plain value may mean something else here, or be named in a warning. */
  private boolean needsText(FetchRequest request, Field field) {
    if (Notation.rivals(field).contains(Notation.DAY_FIRST)) {
      return request.spec().get(Setting.DATE_FORMAT).isPresent();
    } else if (!hasPoints()) {
      return false;
    } else if (field.type().equals("DOUBLE") && mayCollide() && !request.declares(name)) {
      return true;
    }
    return (json == null || !json.hasNumbers())
        && (pointsMayGroup()
            || request.spec().get(Setting.DECIMAL_SEPARATOR).equals(Optional.of(","))
            || Notation.of(Fields.find(request.firstLoad(), name).orElse(field))
                == Notation.DECIMAL_COMMA);
  }

  private static boolean isNumber(ColumnType type) {
    return Notation.rivals(new Field("", type.sql())).contains(Notation.DECIMAL_POINT);
  }

  String name() {
    return name;
  }

  /** Its place among the columns, or among the members of its object. */
  int index() {
    return index;
  }

  /** Its name in the copy. */
  String cell() {
    return "c" + index;
  }

  Optional<JsonShape> json() {
    return Optional.ofNullable(json);
  }

  /** The first value that is not blank, if there is one and the type is yet to be found. */
  String example() {
    return example;
  }

  /** Whether half of the first values look like numbers, dates or flags. */
  boolean looksTyped() {
    return typed > 0 && 2 * typed >= sampled;
  }

  /** Whether every point may group thousands, as in 1.000. */
  boolean pointsMayGroup() {
    return (scales | 1) == (1 | 1 << 3);
  }

  boolean hasPoints() {
    return (scales & ~1L) != 0;
  }

  /** Whether two texts may be one number, as 1.1 and 1.10 are. */
  boolean mayCollide() {
    return Long.numberOfTrailingZeros(scales)
        < Long.SIZE - 1 - Long.numberOfLeadingZeros(paddedScales);
  }
}

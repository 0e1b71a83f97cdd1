package dev.freshet.internal.input.extract.files;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.extract.convert.ExactCast;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What has been seen at one place in JSON values, held against the type that is expected there. */
final class JsonShape {
  /** A {@code LONG} is a whole number that a double may not hold, and a {@code HUGE} no bigint. */
  private enum Kind {
    BOOLEAN,
    INTEGER,
    LONG,
    HUGE,
    FRACTION,
    STRING,
    ARRAY,
    OBJECT
  }

  private static final Set<Kind> NUMBERS = EnumSet.range(Kind.INTEGER, Kind.FRACTION);
  private static final int SAFE_DIGITS = 15;

  /** DuckDB's time to open a Parquet file doubles with each list within a list. */
  private static final int DEEPEST_LISTS = 16;

  private static final int DEEPEST_STATED_LISTS = 20;

  private final String name;
  private final SerializableString key;

  /** How many arrays and maps it lies in. */
  private final int lists;

  private final @Nullable ColumnType expected;
  private final TextColumn scalars;
  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private final List<JsonShape> members = new ArrayList<>();
  private final Map<String, JsonShape> byKey = new HashMap<>();
  private final Map<String, JsonShape> byLowerCaseKey = new HashMap<>();
  private @Nullable JsonShape element;
  private int spellings;

  JsonShape(String name, int index, int lists, @Nullable ColumnType expected) {
    this.lists = lists;
    this.name = name;
    this.key = new SerializedString(name);
    this.expected = expected;
    this.scalars = new TextColumn(name, index, expected, this);
    if (expected != null && lists > DEEPEST_STATED_LISTS) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          "the type of '%s' has lists or maps more than %s deep."
              .formatted(name, DEEPEST_STATED_LISTS),
          "Nothing was committed. Give the column the type varchar in 'columns'.");
    } else if (expected instanceof ColumnType.Struct struct) {
      struct.fields().forEach(field -> add(field.name(), field.type()));
    } else if (expected instanceof ColumnType.ArrayOf array) {
      element = new JsonShape(name, 0, lists + 1, array.element());
    } else if (expected instanceof ColumnType.MapOf map) {
      element = new JsonShape(name, 0, lists + 1, map.value());
    }
  }

  String name() {
    return name;
  }

  SerializableString key() {
    return key;
  }

  TextColumn scalars() {
    return scalars;
  }

  List<JsonShape> members() {
    return members;
  }

  /**
   * Notes the kind of the parser's value, which is not null.
   *
   * @param looks false while rows are copied, in a type that no new kind may change
   */
  void see(JsonParser in, JsonToken token, boolean looks, Supplier<String> place)
      throws IOException {
    Kind kind =
        switch (token) {
          case START_OBJECT -> Kind.OBJECT;
          case START_ARRAY -> Kind.ARRAY;
          case VALUE_TRUE, VALUE_FALSE -> Kind.BOOLEAN;
          case VALUE_NUMBER_INT -> in.getTextLength() <= SAFE_DIGITS ? Kind.INTEGER : longKind(in);
          case VALUE_NUMBER_FLOAT -> Kind.FRACTION;
          default -> Kind.STRING;
        };
    if (kinds.contains(kind)) {
      return;
    } else if (expected != null && !fits(kind, expected)) {
      throw ExtractErrors.misfit(
          place.get(), in.getText(), new Field(name, expected.sql()), TextTable.RETYPE);
    }
    Unforeseen.unless(looks || expected != null);
    synchronized (kinds) {
      kinds.add(kind);
    }
  }

  /** The member that a key names, or null if the key has not been seen. */
  @Nullable JsonShape member(String key) {
    return byKey.get(key);
  }

  /** Takes in a key, which may be another spelling of an earlier one. */
  JsonShape learn(String key, Supplier<String> place) {
    JsonShape member = byLowerCaseKey.get(key.toLowerCase(Locale.ROOT));
    if (member == null && members.size() >= ExtractErrors.MOST_COLUMNS) {
      throw ExtractErrors.tooWide(place.get());
    } else if (member == null) {
      return add(key, null);
    }
    byKey.put(key, member);
    member.spellings++;
    return member;
  }

  boolean hasOneSpelling() {
    return spellings == 0;
  }

  /** What an array's elements or a map's values have been. */
  JsonShape element() {
    if (element == null) {
      element = new JsonShape(name, 0, lists + 1, null);
    }
    return element;
  }

  boolean expectsMap() {
    return expected instanceof ColumnType.MapOf;
  }

  boolean expectsText() {
    return expected == Primitive.STRING;
  }

  boolean hasNumbers() {
    return !Collections.disjoint(kinds, NUMBERS);
  }

  private boolean hasOnlyNumbers() {
    return !kinds.isEmpty() && NUMBERS.containsAll(kinds);
  }

  boolean hasOnlyStrings() {
    return kinds.equals(Set.of(Kind.STRING));
  }

  /** Whether every scalar within is plain in its {@link #type}. */
  boolean isPlain() {
    ColumnType type = type();
    if (type instanceof ColumnType.Struct) {
      return members.stream().allMatch(JsonShape::isPlain);
    } else if (type instanceof ColumnType.MapOf map && map.key() != Primitive.STRING) {
      return false;
    }
    return ExactCast.isScalar(type) ? scalars.isPlainAs(type) : element().isPlain();
  }

  /**
   * The expected type, with any new members, or else the narrowest that holds all that was seen.
   */
  ColumnType type() {
    if (expected instanceof ColumnType.Struct
        || (expected == null && kinds.equals(Set.of(Kind.OBJECT)) && !members.isEmpty())) {
      return new ColumnType.Struct(
          members.stream().map(member -> new Column(member.name, member.type())).toList());
    } else if (expected instanceof ColumnType.ArrayOf
        || (expected == null && kinds.equals(Set.of(Kind.ARRAY)) && lists < DEEPEST_LISTS)) {
      return new ColumnType.ArrayOf(element().type());
    } else if (expected instanceof ColumnType.MapOf map) {
      return new ColumnType.MapOf(map.key(), element().type());
    } else if (expected != null) {
      return expected;
    } else if (hasOnlyNumbers()
        && !kinds.contains(Kind.HUGE)
        && !kinds.containsAll(Set.of(Kind.LONG, Kind.FRACTION))) {
      return kinds.contains(Kind.FRACTION) ? Primitive.DOUBLE : Primitive.LONG;
    }
    return kinds.equals(Set.of(Kind.BOOLEAN)) ? Primitive.BOOLEAN : Primitive.STRING;
  }

  /** The path of a place that only text can hold, although its values are not all strings. */
  Optional<String> mixedPlace() {
    if (expected == null && type() == Primitive.STRING) {
      return kinds.size() > 1 || kinds.contains(Kind.HUGE) || kinds.contains(Kind.ARRAY)
          ? Optional.of(name)
          : Optional.empty();
    }
    Optional<String> member =
        members.stream().flatMap(inner -> inner.mixedPlace().stream()).findFirst();
    return element != null ? element.mixedPlace() : member.map(inner -> name + "." + inner);
  }

  private static Kind longKind(JsonParser in) throws IOException {
    return in.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? Kind.HUGE : Kind.LONG;
  }

  private static boolean fits(Kind kind, ColumnType type) {
    return type == Primitive.STRING
        || switch (kind) {
          case OBJECT -> type instanceof ColumnType.Struct || type instanceof ColumnType.MapOf;
          case ARRAY -> type instanceof ColumnType.ArrayOf;
          case BOOLEAN, INTEGER, LONG, HUGE, FRACTION, STRING -> ExactCast.isScalar(type);
        };
  }

  private JsonShape add(String key, @Nullable ColumnType type) {
    JsonShape member = new JsonShape(key, members.size(), lists, type);
    members.add(member);
    byKey.put(key, member);
    byLowerCaseKey.put(key.toLowerCase(Locale.ROOT), member);
    return member;
  }
}

package dev.freshet.internal.input.extract.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.freshet.internal.input.extract.files.Spool.Slot;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes one parser's objects apart, along their shapes. Without a slot a value is only looked at,
 * and its shape learns from it.
 */
final class JsonValues {
  private final JsonFactory json;
  private final JsonParser in;
  private final JsonShape rows;
  private final Supplier<String> place;
  private long line;

  /** The characters in the current column's value. */
  private long length;

  /**
   * For each depth and member, the number of the last object that had it: negative if as a null.
   */
  private long[][] met = new long[0][];

  private long objects;

  JsonValues(JsonFactory json, JsonParser in, ExtractFile file, JsonShape rows) {
    this.json = json;
    this.in = in;
    this.rows = rows;
    this.place = () -> file.at(line);
  }

  /** Reads the object that the parser is at. */
  void row(long number, @Nullable Slot slot) throws IOException {
    line = number;
    object(rows, slot, 0, 0);
  }

  private void value(JsonToken token, JsonShape shape, @Nullable Slot slot, int level, int depth)
      throws IOException {
    requireShort(++length);
    if (token == JsonToken.VALUE_NULL) {
      if (slot != null) {
        slot.putNull(level);
      }
      return;
    }
    shape.see(in, token, slot == null, place);
    if (!token.isStructStart()) {
      char[] text = in.getTextCharacters();
      int from = in.getTextOffset();
      int size = in.getTextLength();
      length += size;
      requireShort(length - 1);
      shape.scalars().take(text, from, from + size, slot, level);
    } else if (slot == null ? shape.expectsText() : slot.isLeaf()) {
      String text = verbatim();
      if (slot != null) {
        slot.put(level, text);
      }
    } else if (token == JsonToken.START_OBJECT && !shape.expectsMap()) {
      object(shape, slot, level, depth);
    } else {
      entries(shape, slot, level, depth);
    }
  }

  private void object(JsonShape shape, @Nullable Slot slot, int level, int depth)
      throws IOException {
    List<JsonShape> members = shape.members();
    long object = ++objects;
    long[] last = metAt(depth, members.size());
    int filled = 0;
    for (JsonShape member = nextMember(shape, 0, slot);
        member != null;
        member = nextMember(shape, member.scalars().index() + 1, slot)) {
      int index = member.scalars().index();
      last = index < last.length ? last : metAt(depth, members.size());
      JsonToken token = in.nextToken();
      boolean isNull = token == JsonToken.VALUE_NULL;
      if (Math.abs(last[index]) == object) {
        Unforeseen.unless(slot == null || !member.hasOneSpelling());
        if (!isNull && last[index] > 0) {
          throw ExtractErrors.invalid(
              place.get() + " has the key " + ExtractErrors.shown(in.currentName()) + " twice.",
              "Names match without regard to case. Rename one.");
        }
      }
      if (!isNull) {
        last[index] = object;
        filled++;
        length = depth == 0 ? 0 : length;
        value(token, member, slot == null ? null : slot.part(index), level, depth + 1);
      } else if (last[index] != object) {
        last[index] = -object;
      }
    }
    for (int i = 0; slot != null && filled < members.size(); i++) {
      if (last[i] != object) {
        slot.part(i).putNull(level);
        filled++;
      }
    }
  }

  /** Null at the object's end. Keys mostly come in one order, and to confirm one is cheapest. */
  private @Nullable JsonShape nextMember(JsonShape shape, int likely, @Nullable Slot slot)
      throws IOException {
    List<JsonShape> members = shape.members();
    if (likely == members.size()) {
      in.nextToken();
    } else if (in.nextFieldName(members.get(likely).key())) {
      return members.get(likely);
    }
    if (!in.hasToken(JsonToken.FIELD_NAME)) {
      return null;
    }
    JsonShape member = shape.member(in.currentName());
    if (member != null) {
      return member;
    }
    Unforeseen.unless(slot == null);
    return shape.learn(requireName(in.currentName(), shape), place);
  }

  /** Reads an array, or an object as a map. */
  private void entries(JsonShape shape, @Nullable Slot slot, int level, int depth)
      throws IOException {
    Set<String> keys = shape.expectsMap() ? new HashSet<>() : null;
    Slot values = slot == null ? null : slot.part(keys == null ? 0 : 1);
    int next = level;
    for (JsonToken token = in.nextToken(); !token.isStructEnd(); token = in.nextToken()) {
      if (keys != null) {
        length += in.currentName().length();
        if (slot != null) {
          Unforeseen.unless(keys.add(in.currentName()));
          slot.part(0).put(next, in.currentName());
        }
        token = in.nextToken();
      }
      value(token, shape.element(), values, next, depth + 1);
      next = slot == null ? next : slot.again();
    }
    if (slot != null && next == level) {
      slot.putEmpty(level);
    }
  }

  /** An object or an array as JSON, with every digit that its numbers have. */
  private String verbatim() throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = json.createGenerator(text)) {
      out.copyCurrentEvent(in);
      while (!out.getOutputContext().inRoot()) {
        if (in.nextToken().isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
        requireShort(length + text.getBuffer().length());
      }
    }
    length += text.getBuffer().length();
    return text.toString();
  }

  private long[] metAt(int depth, int members) {
    if (depth >= met.length) {
      met = Arrays.copyOf(met, depth + 1);
    }
    if (met[depth] == null) {
      met[depth] = new long[members];
    } else if (met[depth].length < members) {
      met[depth] = Arrays.copyOf(met[depth], 2 * members);
    }
    return met[depth];
  }

  private String requireName(String key, JsonShape within) {
    if (within == rows && key.isBlank()) {
      throw ExtractErrors.invalid(place.get() + " has an empty key.", "Name it.");
    } else if (key.isEmpty()) {
      throw ExtractErrors.invalid(
          place.get() + " has an empty key within '" + within.name() + "'.",
          "Give the column a map type or varchar in 'columns'.");
    }
    return key;
  }

  private void requireShort(long characters) {
    if (characters > ExtractErrors.LONGEST_LINE) {
      throw ExtractErrors.tooLong(place.get());
    }
  }
}

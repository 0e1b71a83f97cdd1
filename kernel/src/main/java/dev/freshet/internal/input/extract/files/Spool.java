package dev.freshet.internal.input.extract.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.storage.Locations;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/**
 * Hands one thread's rows to DuckDB as temporary Parquet files of the simplest kind. DuckDB's
 * appender and Parquet's own writer each cost more for a value than parsing it does.
 */
final class Spool {
  private static final int FILE_BYTES = 16 << 20;
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private final String prefix;
  private final List<SchemaElement> schema = new ArrayList<>();
  private final List<SpoolPage> pages = new ArrayList<>();
  private final List<String> files = new ArrayList<>();
  private final Slot row;
  private long rows;
  private long bytes;
  private boolean hasRows;

  /**
   * Starts a spool.
   *
   * @param prefix begins the path of each file
   * @param columns whose leaves are text or {@link PlainText#reads plain}
   */
  Spool(String prefix, List<Column> columns) {
    this.prefix = prefix;
    this.row = new Slot(new SchemaElement("row"), new ColumnType.Struct(columns), 0, 0);
  }

  /**
   * A place in the rows. Each place gets one value for each of its parent's, with Parquet's
   * repetition level: 0, or the {@link #again} of the innermost list that this value continues.
   */
  final class Slot {
    private final ColumnType type;
    private final int defined;
    private final int again;
    private final Slot[] parts;
    private final SpoolPage[] leaves;

    private Slot(SchemaElement element, ColumnType type, int defined, int lists) {
      this.type = type;
      this.defined = defined;
      this.again = lists + 1;
      int first = pages.size();
      List<Slot> inner = new ArrayList<>();
      schema.add(element);
      if (type instanceof ColumnType.Struct struct) {
        element.setNum_children(struct.fields().size());
        for (Column field : struct.fields()) {
          inner.add(new Slot(optional(field.name()), field.type(), defined + 1, lists));
        }
      } else if (type instanceof ColumnType.ArrayOf array) {
        element.setConverted_type(ConvertedType.LIST).setNum_children(1);
        schema.add(named("list", FieldRepetitionType.REPEATED).setNum_children(1));
        inner.add(new Slot(optional("element"), array.element(), defined + 2, again));
      } else if (type instanceof ColumnType.MapOf map) {
        element.setConverted_type(ConvertedType.MAP).setNum_children(1);
        schema.add(named("key_value", FieldRepetitionType.REPEATED).setNum_children(2));
        inner.add(
            new Slot(named("key", FieldRepetitionType.REQUIRED), map.key(), defined + 1, again));
        inner.add(new Slot(optional("value"), map.value(), defined + 2, again));
      } else {
        pages.add(new SpoolPage(element, type, lists > 0));
      }
      this.parts = inner.toArray(Slot[]::new);
      this.leaves = pages.subList(first, pages.size()).toArray(SpoolPage[]::new);
    }

    /** A struct's member, a list's element, or a map's key and then its value. */
    Slot part(int index) {
      return parts[index];
    }

    boolean isLeaf() {
      return parts.length == 0;
    }

    /** The level of a list's or a map's entries after the first. */
    int again() {
      return again;
    }

    void put(int level, char[] text, int from, int to) {
      SpoolPage page = leaves[0];
      page.mark(level, defined);
      if (type == Primitive.STRING) {
        page.add(text, from, to);
        bytes += to - from;
      } else {
        long value = PlainText.read(type, text, from, to);
        Unforeseen.unless(value != PlainText.NONE);
        page.add(value);
      }
      bytes += Long.BYTES;
    }

    void put(int level, String text) {
      put(level, text.toCharArray(), 0, text.length());
    }

    void put(long value) {
      leaves[0].mark(0, defined);
      leaves[0].add(value);
      bytes += Long.BYTES;
    }

    void putNull(int level) {
      for (SpoolPage page : leaves) {
        page.mark(level, defined - 1);
      }
    }

    /** A list or a map with nothing in it. */
    void putEmpty(int level) {
      for (SpoolPage page : leaves) {
        page.mark(level, defined);
      }
    }
  }

  Slot row() {
    return row;
  }

  void endRow() {
    rows++;
    hasRows = true;
    if (bytes >= FILE_BYTES) {
      flush();
    }
  }

  void finish() {
    if (rows > 0 || files.isEmpty()) {
      flush();
    }
  }

  /** Their paths, in the order of the rows. */
  List<String> files() {
    return files;
  }

  boolean hasRows() {
    return hasRows;
  }

  private void flush() {
    String path = prefix + files.size() + ".parquet";
    try (OutputStream file = IOUtils.buffer(Files.newOutputStream(Locations.toPath(path)));
        CountingOutputStream out = new CountingOutputStream(file)) {
      out.write(MAGIC);
      List<ColumnChunk> chunks = new ArrayList<>();
      for (SpoolPage page : pages) {
        chunks.add(page.drainTo(out));
      }
      List<RowGroup> groups =
          rows == 0 ? List.of() : List.of(new RowGroup(chunks, out.getByteCount(), rows));
      ByteArrayOutputStream footer = new ByteArrayOutputStream();
      Util.writeFileMetaData(new FileMetaData(1, schema, rows, groups), footer);
      footer.writeTo(out);
      out.write(
          ByteBuffer.allocate(Integer.BYTES)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(footer.size())
              .array());
      out.write(MAGIC);
    } catch (IOException e) {
      throw ExtractErrors.unreadable(path, e);
    }
    files.add(path);
    rows = 0;
    bytes = 0;
  }

  private static SchemaElement optional(String name) {
    return named(name, FieldRepetitionType.OPTIONAL);
  }

  private static SchemaElement named(String name, FieldRepetitionType repetition) {
    return new SchemaElement(name).setRepetition_type(repetition);
  }
}

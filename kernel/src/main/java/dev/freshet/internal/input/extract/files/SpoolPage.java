package dev.freshet.internal.input.extract.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** One leaf's values in a {@link Spool}'s file: a single Parquet page, plain and uncompressed. */
final class SpoolPage {
  private final SchemaElement element;
  private final Type physical;
  private final boolean repeats;
  private final Levels repetitions = new Levels();
  private final Levels definitions = new Levels();
  private ByteBuffer values = ByteBuffer.allocate(0);
  private int entries;
  private int flags;

  /** Gives the element its type. */
  SpoolPage(SchemaElement element, ColumnType type, boolean repeats) {
    this.element = element;
    this.repeats = repeats;
    if (type instanceof ColumnType.Decimal decimal) {
      element.setType(Type.INT64).setConverted_type(ConvertedType.DECIMAL);
      element.setPrecision(decimal.precision()).setScale(decimal.scale());
    } else {
      switch ((Primitive) type) {
        case BOOLEAN -> element.setType(Type.BOOLEAN);
        case INTEGER -> element.setType(Type.INT32);
        case LONG -> element.setType(Type.INT64);
        case DOUBLE -> element.setType(Type.DOUBLE);
        case DATE -> element.setType(Type.INT32).setConverted_type(ConvertedType.DATE);
        case STRING -> element.setType(Type.BYTE_ARRAY).setConverted_type(ConvertedType.UTF8);
        case TIMESTAMP, TIMESTAMP_NTZ ->
            element
                .setType(Type.INT64)
                .setLogicalType(
                    LogicalType.TIMESTAMP(
                        new TimestampType(
                            type == Primitive.TIMESTAMP, TimeUnit.MICROS(new MicroSeconds()))));
        case BYTE, SHORT, FLOAT, BINARY, VARIANT -> throw new IllegalArgumentException(type.sql());
      }
    }
    this.physical = element.getType();
  }

  /** Begins an entry, which has a value only if it is fully defined. */
  void mark(int repetition, int definition) {
    entries++;
    definitions.add(definition);
    if (repeats) {
      repetitions.add(repetition);
    }
  }

  /** Adds a value as {@link PlainText} gives it. */
  void add(long value) {
    if (values.remaining() < Long.BYTES) {
      values = grown(values, Long.BYTES);
    }
    if (physical == Type.INT32) {
      values.putInt((int) value);
    } else if (physical != Type.BOOLEAN) {
      values.putLong(value);
    } else {
      int bit = flags++ % Byte.SIZE;
      if (bit == 0) {
        values.put((byte) 0);
      }
      values.array()[values.position() - 1] |= (byte) (value << bit);
    }
  }

  void add(char[] text, int from, int to) {
    int size = to - from;
    if (values.remaining() < Integer.BYTES + size) {
      values = grown(values, Integer.BYTES + size);
    }
    byte[] into = values.array();
    int start = values.position() + Integer.BYTES;
    int all = 0;
    for (int i = 0; i < size; i++) {
      all |= text[from + i];
      into[start + i] = (byte) text[from + i];
    }
    if (all < 0x80) {
      values.putInt(size).position(start + size);
    } else {
      byte[] encoded = new String(text, from, size).getBytes(UTF_8);
      values = grown(values, Integer.BYTES + encoded.length).putInt(encoded.length).put(encoded);
    }
  }

  /** Writes the page, and starts another. */
  ColumnChunk drainTo(CountingOutputStream out) throws IOException {
    List<ByteBuffer> parts =
        repeats
            ? List.of(repetitions.finish(), definitions.finish(), values)
            : List.of(definitions.finish(), values);
    int size = parts.stream().mapToInt(ByteBuffer::position).sum();
    long start = out.getByteCount();
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, size, size)
            .setData_page_header(
                new DataPageHeader(entries, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
        out);
    for (ByteBuffer part : parts) {
      out.write(part.array(), part.arrayOffset(), part.position());
    }
    long length = out.getByteCount() - start;
    ColumnMetaData chunk =
        new ColumnMetaData(
            physical,
            List.of(Encoding.PLAIN, Encoding.RLE),
            List.of(element.getName()),
            CompressionCodec.UNCOMPRESSED,
            entries,
            length,
            length,
            start);
    values.clear();
    entries = 0;
    flags = 0;
    return new ColumnChunk(start).setMeta_data(chunk);
  }

  /** The buffer, or a copy of it that has room for so many more bytes. */
  private static ByteBuffer grown(ByteBuffer buffer, int more) {
    return buffer.remaining() >= more
        ? buffer
        : ByteBuffer.allocate(buffer.capacity() + Math.max(more, buffer.capacity()))
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(buffer.flip());
  }

  /** Runs of equal levels, after their length in bytes. JSON nests too little to pass 255. */
  private static final class Levels {
    private ByteBuffer runs = empty();
    private int level;
    private int count;

    void add(int next) {
      if (next != level) {
        endRun();
        level = next;
      }
      count++;
    }

    ByteBuffer finish() {
      endRun();
      ByteBuffer all = runs.putInt(0, runs.position() - Integer.BYTES);
      runs = empty();
      return all;
    }

    private void endRun() {
      if (count > 0) {
        runs = grown(runs, Long.BYTES);
        long header = 2L * count;
        for (; header >= 0x80; header >>= 7) {
          runs.put((byte) (header | 0x80));
        }
        runs.put((byte) header).put((byte) level);
        count = 0;
      }
    }

    private static ByteBuffer empty() {
      return ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).putInt(0);
    }
  }
}

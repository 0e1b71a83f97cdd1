package dev.freshet.internal.table.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.freshet.internal.table.Values;
import dev.freshet.spi.ColumnType;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.data.GenericRow;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.types.VariantType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Single values as Kernel's rows hold them, and as statistics and partitions spell them. */
final class KernelValues {
  private KernelValues() {}

  /** The type of a primitive or a decimal. */
  static DataType type(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return new DecimalType(decimal.precision(), decimal.scale());
    }
    return switch ((ColumnType.Primitive) type) {
      case BOOLEAN -> BooleanType.BOOLEAN;
      case BYTE -> ByteType.BYTE;
      case SHORT -> ShortType.SHORT;
      case INTEGER -> IntegerType.INTEGER;
      case LONG -> LongType.LONG;
      case FLOAT -> FloatType.FLOAT;
      case DOUBLE -> DoubleType.DOUBLE;
      case STRING -> StringType.STRING;
      case BINARY -> BinaryType.BINARY;
      case DATE -> DateType.DATE;
      case TIMESTAMP -> TimestampType.TIMESTAMP;
      case TIMESTAMP_NTZ -> TimestampNTZType.TIMESTAMP_NTZ;
      case VARIANT -> VariantType.VARIANT;
    };
  }

  /** Null if the text is no value of the type. */
  static @Nullable Object parse(ColumnType type, String text) {
    try {
      if (type instanceof ColumnType.Decimal decimal) {
        BigDecimal number = new BigDecimal(text).setScale(decimal.scale());
        return number.precision() > decimal.precision() ? null : number;
      }
      return switch ((ColumnType.Primitive) type) {
        case BOOLEAN -> Boolean.valueOf(text);
        case BYTE -> Byte.valueOf(text);
        case SHORT -> Short.valueOf(text);
        case INTEGER -> Integer.valueOf(text);
        case FLOAT -> Float.valueOf(text);
        case DOUBLE -> Double.valueOf(text);
        case BINARY -> text.getBytes(UTF_8);
        case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
        case LONG, STRING, TIMESTAMP, TIMESTAMP_NTZ -> Values.parse(type, text);
        case VARIANT -> null;
      };
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      return null;
    }
  }

  /** A field that is not null, as JSON statistics have it. */
  static JsonNode json(Row row, int at, ColumnType type) {
    JsonNodeFactory json = JsonNodeFactory.instance;
    if (type instanceof ColumnType.Decimal) {
      return DecimalNode.valueOf(row.getDecimal(at));
    }
    return switch ((ColumnType.Primitive) type) {
      case BOOLEAN -> json.booleanNode(row.getBoolean(at));
      case BYTE -> json.numberNode(row.getByte(at));
      case SHORT -> json.numberNode(row.getShort(at));
      case INTEGER -> json.numberNode(row.getInt(at));
      case LONG -> json.numberNode(row.getLong(at));
      case FLOAT -> json.numberNode((double) row.getFloat(at));
      case DOUBLE -> json.numberNode(row.getDouble(at));
      case STRING -> json.textNode(row.getString(at));
      case BINARY -> json.binaryNode(row.getBinary(at));
      case DATE -> json.textNode(LocalDate.ofEpochDay(row.getInt(at)).toString());
      case TIMESTAMP -> json.textNode(Values.instant(row.getLong(at)).toString());
      case TIMESTAMP_NTZ ->
          json.textNode(Values.instant(row.getLong(at)).toString().replace("Z", ""));
      case VARIANT -> json.nullNode();
    };
  }

  /** Fields that the schema lacks are left out. */
  static Row row(StructType schema, Map<String, ? extends @Nullable Object> fields) {
    Map<Integer, Object> values = new HashMap<>();
    fields.forEach(
        (name, value) -> {
          if (value != null && schema.indexOf(name) >= 0) {
            values.put(schema.indexOf(name), value);
          }
        });
    // GenericRow refuses to give a date as an int and a timestamp as a long, as writers ask for
    // them.
    return new GenericRow(schema, values) {
      @Override
      public int getInt(int at) {
        return (Integer) Objects.requireNonNull(values.get(at));
      }

      @Override
      public long getLong(int at) {
        return (Long) Objects.requireNonNull(values.get(at));
      }
    };
  }
}

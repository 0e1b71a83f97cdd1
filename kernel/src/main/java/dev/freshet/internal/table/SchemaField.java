package dev.freshet.internal.table;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column or a part of one, with the name and id under which files store it.
 *
 * @param id the Parquet field id, or zero without column mapping
 * @param unsupportedType the Delta type in it that Freshet cannot carry, if any
 * @param members a struct's fields, an array's element, or a map's key and value
 * @param writerZone that of a timestamp partition value which names none
 */
public record SchemaField(
    String name,
    String physicalName,
    int id,
    ColumnType type,
    boolean nullable,
    boolean isPartition,
    @Nullable String unsupportedType,
    List<SchemaField> members,
    ZoneId writerZone)
    implements Serializable {
  public Column column() {
    return new Column(name, type);
  }

  /** Whether it is a variant, or has one at any depth. */
  public boolean hasVariants() {
    return type == ColumnType.Primitive.VARIANT
        || members.stream().anyMatch(SchemaField::hasVariants);
  }

  /** The type with struct fields named as files name them. */
  public ColumnType physicalType() {
    return physicalType(ColumnType.Primitive.VARIANT);
  }

  /** The same, with this type for each variant. */
  public ColumnType physicalType(ColumnType variant) {
    if (type == ColumnType.Primitive.VARIANT) {
      return variant;
    }
    if (type instanceof ColumnType.Struct) {
      return new ColumnType.Struct(
          members.stream()
              .map(member -> new Column(member.physicalName, member.physicalType(variant)))
              .toList());
    }
    if (type instanceof ColumnType.MapOf) {
      return new ColumnType.MapOf(
          members.get(0).physicalType(variant), members.get(1).physicalType(variant));
    }
    return type instanceof ColumnType.ArrayOf
        ? new ColumnType.ArrayOf(members.get(0).physicalType(variant))
        : type;
  }

  /** This partition column's value among a file's. Empty text stands for null. */
  public String valueIn(Map<String, String> partition) {
    String value = statedIn(partition);
    return isZonedPartition() && !writerZone.equals(ZoneOffset.UTC)
        ? Values.inUtc(value, writerZone)
        : value;
  }

  boolean isZonedPartition() {
    return isPartition && type == ColumnType.Primitive.TIMESTAMP;
  }

  SchemaField writtenIn(ZoneId zone) {
    return isZonedPartition()
        ? new SchemaField(
            name,
            physicalName,
            id,
            type,
            nullable,
            true,
            unsupportedType,
            members,
            zone.normalized())
        : this;
  }

  private String statedIn(Map<String, String> partition) {
    String value = partition.get(physicalName);
    if (value != null) {
      return value;
    }
    return partition.entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(physicalName))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse("");
  }

  // Pruning looks a column up once for each file, so the hash must be cheap.
  @Override
  public int hashCode() {
    return physicalName.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof SchemaField that
            && name.equals(that.name)
            && physicalName.equals(that.physicalName)
            && id == that.id
            && type.equals(that.type)
            && nullable == that.nullable
            && isPartition == that.isPartition
            && writerZone.equals(that.writerZone)
            && members.equals(that.members));
  }
}

package dev.freshet.internal.table.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.internal.table.DataFile;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * All that a segment's content depends on. Whatever differs gives another key, so no segment is
 * ever stale.
 *
 * @param table the table's location
 * @param signature the table's id, and the columns and rows of it that are indexed
 * @param first the number of the segment's first row in the file
 */
public record SegmentKey(
    String salt,
    String table,
    String signature,
    String path,
    long size,
    long modifiedMillis,
    Map<String, String> partition,
    int first,
    int rows) {

  public static SegmentKey of(
      String salt, String table, String signature, DataFile file, int first, int rows) {
    return new SegmentKey(
        salt,
        table,
        signature,
        file.path(),
        file.size(),
        file.modifiedMillis(),
        file.partition(),
        first,
        rows);
  }

  /** Stands for all the segments that index the same in one table. */
  public static SegmentKey subject(String salt, String table, String signature) {
    return new SegmentKey(salt, table, signature, "", 0, 0, Map.of(), 0, 0);
  }

  /** One of the same subject that is no file's. */
  SegmentKey ofOther(String name, int count) {
    return new SegmentKey(salt, table, signature, name, 0, 0, Map.of(), 0, count);
  }

  /** Thousands are looked up in a run, and these texts remember their hashes. */
  @Override
  public int hashCode() {
    return 31 * (31 * (31 * path.hashCode() + signature.hashCode()) + table.hashCode()) + first;
  }

  /** The name of its file, whose start tells without a read whether it is still of use. */
  String name() {
    return String.join("-", tag(salt), tag(salt + table), tag(salt + path), digest(whole()));
  }

  int seed() {
    return Integer.parseUnsignedInt(digest("seed" + whole()).substring(0, 8), 16);
  }

  static String tag(String text) {
    return digest(text).substring(0, 12);
  }

  static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
  }

  private String whole() {
    return String.join(
        "\n",
        salt,
        table,
        signature,
        path,
        size + " " + modifiedMillis + " " + first + " " + rows,
        new TreeMap<>(partition).toString());
  }
}

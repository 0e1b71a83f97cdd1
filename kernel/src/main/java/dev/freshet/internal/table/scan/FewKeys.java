package dev.freshet.internal.table.scan;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Row;
import dev.freshet.internal.table.index.Sought.Print;
import dev.freshet.spi.Column;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What one statement tells about the keys of a small table.
 *
 * @param salt the one that a search is likely to use, which only the bounds settle
 * @param prints one for each row, in the rows' order
 */
public record FewKeys(Bounds bounds, String salt, List<Print> prints) {
  /**
   * Empty if the relation is not such a table.
   *
   * @param bounded those of the key's columns whose bounds are wanted
   * @param tag SQL for a number, over one of its rows
   */
  public static Optional<FewKeys> of(
      Scans scans, String rows, List<Column> key, List<Column> bounded, String tag) {
    if (!Bounds.areFew(scans.session(), rows)) {
      return Optional.empty();
    }
    List<Bounds.Bound> bounds = Bounds.usable(Bounds.Bound.equal(bounded));
    List<String> selected = new ArrayList<>(Bounds.ends(bounds));
    int first = selected.size();
    String salt = scans.index().knownSalt();
    selected.add(Fingerprints.of(salt, key));
    selected.add(tag);
    List<Row> found =
        scans.session().rows("select " + String.join(", ", selected) + " from " + rows);
    List<Print> prints = new ArrayList<>(found.size());
    for (Row row : found) {
      prints.add(
          Fingerprints.print((BigInteger) requireNonNull(row.get(first)), row.number(first + 1)));
    }
    return Optional.of(new FewKeys(Bounds.among(found, bounds), salt, prints));
  }
}

package dev.freshet.internal.target.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.DeletionVector;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes rows out of files: by a mask where the table allows one, and otherwise by writing the other
 * rows anew.
 */
public final class Remover {
  private final Scans scans;
  private final NewFiles made;

  public Remover(Scans scans, NewFiles made) {
    this.scans = scans;
    this.made = made;
  }

  /** Removes rows, given by the file's place in the table's list. */
  public FileActions remove(
      Definition definition, FileSet table, Map<Integer, RoaringBitmap> rows) {
    if (!definition.masksRows()) {
      return rewrite(definition, table, rows);
    }
    List<DataFile> touched = rows.keySet().stream().map(table.files()::get).toList();
    return new FileActions(mask(table, "", remainders(table, rows)), touched, List.of());
  }

  /** Removes rows by writing their files anew, without them and without those that are masked. */
  public FileActions rewrite(
      Definition definition, FileSet table, Map<Integer, RoaringBitmap> rows) {
    List<DataFile> touched = rows.keySet().stream().map(table.files()::get).toList();
    List<Piece> left = remainders(table, rows);
    return new FileActions(rewrite(definition, table, left), touched, List.of());
  }

  /** Writes these rows, and no others, into new files. */
  public List<DataFile> rewrite(Definition definition, FileSet table, List<Piece> left) {
    scans.requireCopyable(table, left.stream().map(Piece::file).toList());
    ParquetWriter writer = ParquetWriter.ofTracked(scans.session(), made, definition);
    RowTracking tracking = new RowTracking(definition);
    Map<DataFile, Piece> byFile = left.stream().collect(toMap(Piece::file, piece -> piece));
    List<DataFile> rewritten = new ArrayList<>();
    List<DataFile> unclustered = new ArrayList<>();
    for (Piece piece : left) {
      if (piece.file().isClustered()) {
        writer
            .write(
                tracking.copied(scans, table.table(), List.of(piece)), ParquetWriter.Amount.BOUNDED)
            .forEach(file -> rewritten.add(file.clusteredLike(piece.file())));
      } else {
        unclustered.add(piece.file());
      }
    }
    for (FileSet some : table.with(unclustered).split(ParquetWriter.FILE_BYTES)) {
      List<Piece> pieces =
          some.files().stream().map(file -> requireNonNull(byFile.get(file))).toList();
      rewritten.addAll(
          writer.write(
              tracking.copied(scans, table.table(), pieces), ParquetWriter.Amount.BOUNDED));
    }
    return rewritten;
  }

  /** The files that keep some rows, each with all that it has lost, now and before. */
  List<Piece> remainders(FileSet table, Map<Integer, RoaringBitmap> rows) {
    List<Piece> left = new ArrayList<>();
    rows.forEach(
        (place, removed) -> {
          DataFile file = table.files().get(place);
          RoaringBitmap all = RoaringBitmap.or(scans.masks().of(table.table(), file), removed);
          long records =
              file.stats()
                  .records()
                  .orElseGet(() -> scans.count(table.with(List.of(file))) + file.deletedRows());
          if (all.getLongCardinality() < records) {
            left.add(Piece.except(file, all, records));
          }
        });
    return left;
  }

  List<DataFile> mask(FileSet table, String folder, List<Piece> left) {
    List<DeletionVector> vectors =
        scans
            .masks()
            .write(table.table(), folder, left.stream().map(Piece::rows).toList(), made::create);
    return IntStream.range(0, left.size())
        .mapToObj(i -> left.get(i).file().masked(vectors.get(i), left.get(i).tags().get(0)))
        .toList();
  }
}

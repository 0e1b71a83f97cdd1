package dev.freshet.internal.table.index;

/** Hears of a row that has a sought fingerprint, with its file's place in the table's list. */
public interface FileHit {
  void found(Sought.Print print, int file, int row);
}

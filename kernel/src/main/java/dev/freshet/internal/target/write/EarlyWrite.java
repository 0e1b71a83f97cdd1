package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.SideWork;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.target.locate.Upsert;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Files of an upsert's rows that are written on a second session before it is known that they are
 * wanted. They belong to the commit only once taken.
 */
final class EarlyWrite implements AutoCloseable {
  private final Upsert upsert;
  private final NewFiles made;
  private final NewFiles own;
  private final SideWork<List<DataFile>> writing;

  private EarlyWrite(
      Upsert upsert, NewFiles made, BiFunction<Session, NewFiles, List<DataFile>> write) {
    NewFiles apart = made.apart();
    this.upsert = upsert;
    this.made = made;
    this.own = apart;
    this.writing = upsert.session().beside(side -> write.apply(side, apart));
  }

  /**
   * Empty if no other session can read the rows or has room, or if they are so many that each
   * statement keeps all threads busy.
   *
   * @param write touches nothing that the caller's thread may change
   */
  static Optional<EarlyWrite> start(
      Upsert upsert, NewFiles made, BiFunction<Session, NewFiles, List<DataFile>> write) {
    Session session = upsert.session();
    return session.isShared(upsert.rows()) && session.hasRoomBeside() && !upsert.isLarge()
        ? Optional.of(new EarlyWrite(upsert, made, write))
        : Optional.empty();
  }

  @SuppressWarnings("ReferenceEquality") // Each is one search.
  boolean isOf(Upsert other) {
    return upsert == other;
  }

  /** Waits for the files, and throws what the write threw. */
  List<DataFile> take() {
    List<DataFile> files = writing.get();
    made.takeOver(own);
    return files;
  }

  /** Stops the write, and removes what was not taken. */
  @Override
  public void close() {
    upsert.bounds().cancel(false);
    writing.close();
    own.discard();
  }
}

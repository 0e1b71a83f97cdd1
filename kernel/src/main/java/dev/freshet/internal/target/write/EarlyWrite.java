package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.target.locate.Upsert;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Files of an upsert's rows that are written before it is known that they are wanted. */
final class EarlyWrite implements AutoCloseable {
  private final Upsert upsert;
  private final SideWrite<List<DataFile>> writing;

  private EarlyWrite(Upsert upsert, SideWrite<List<DataFile>> writing) {
    this.upsert = upsert;
    this.writing = writing;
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
        ? Optional.of(new EarlyWrite(upsert, new SideWrite<>(session, made, write)))
        : Optional.empty();
  }

  @SuppressWarnings("ReferenceEquality") // Each is one search.
  boolean isOf(Upsert other) {
    return upsert == other;
  }

  /** Waits for the files, and throws what the write threw. */
  List<DataFile> take() {
    return writing.take();
  }

  /** Stops the write, and removes what was not taken. */
  @Override
  public void close() {
    upsert.bounds().cancel(false);
    writing.close();
  }
}

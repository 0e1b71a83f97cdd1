package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.SideWork;
import java.util.function.BiFunction;

/** Files that are written on a second session. They belong to the commit only once taken. */
public final class SideWrite<T> implements AutoCloseable {
  private final NewFiles made;
  private final NewFiles own;
  private final SideWork<T> writing;

  /**
   * Starts to write.
   *
   * @param write touches nothing that the caller's thread may change
   */
  public SideWrite(Session session, NewFiles made, BiFunction<Session, NewFiles, T> write) {
    NewFiles apart = made.apart();
    this.made = made;
    this.own = apart;
    this.writing = session.beside(side -> write.apply(side, apart));
  }

  /** Waits for the files, and throws what the write threw. */
  public T take() {
    T files = writing.get();
    made.takeOver(own);
    return files;
  }

  /** Stops the write, and removes what was not taken. */
  @Override
  public void close() {
    writing.close();
    own.discard();
  }
}

package dev.freshet.internal.duck;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class WorkersTest {
  private final Database database =
      new Database(new Settings(500_000_000, 3, System.getProperty("java.io.tmpdir")));

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void theyGoAfterTwoSmallSessionsAndComeBackForManyRows() {
    assertThat(threadsOfASmallSession()).isEqualTo(3);
    assertThat(threadsOfASmallSession()).isEqualTo(3);
    try (Session session = small()) {
      assertThat(threads(session)).isEqualTo(1);
      session.materialize("from range(300000)");
      assertThat(threads(session)).isEqualTo(3);
    }
    assertThat(threadsOfASmallSession()).isEqualTo(3);
  }

  @Test
  void theyStayWhileAnotherSessionIsOpen() {
    threadsOfASmallSession();
    threadsOfASmallSession();
    try (Session other = database.open()) {
      assertThat(threads(other)).isEqualTo(3);
      threadsOfASmallSession();
      assertThat(threadsOfASmallSession()).isEqualTo(3);
    }
  }

  @Test
  void theirComingAndGoingCostsNoRowAndLeavesNoThread() {
    String rows = database.newSharedName();
    try (Session session = database.open()) {
      session.execute("create table " + rows + " as from range(400000)");
    }
    int before = Thread.getAllStackTraces().size();

    for (int round = 0; round < 30; round++) {
      threadsOfASmallSession();
      List<CompletableFuture<Long>> groups =
          IntStream.range(0, 2)
              .mapToObj(
                  side ->
                      CompletableFuture.supplyAsync(
                          () -> groups(side == 0 ? small() : database.open(), rows),
                          task -> new Thread(task).start()))
              .toList();
      assertThat(groups).map(CompletableFuture::join).containsOnly(1000L);
    }

    assertThat(Thread.getAllStackTraces().size()).isLessThan(before + 10);
  }

  /** The mask is a Java function, which makes a Java thread of each worker that calls it. */
  private static long groups(Session session, String rows) {
    try (session) {
      String masked = session.masked(List.of(RoaringBitmap.bitmapOf(1)), "range");
      return session.count(
          "(select distinct range % 1000 from " + rows + " where not " + masked + ")");
    }
  }

  private Session small() {
    Session session = database.open();
    session.startSmall();
    return session;
  }

  private long threadsOfASmallSession() {
    try (Session session = small()) {
      return threads(session);
    }
  }

  private static long threads(Session session) {
    return session.number("select current_setting('threads')");
  }
}

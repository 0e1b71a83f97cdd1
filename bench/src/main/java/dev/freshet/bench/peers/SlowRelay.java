package dev.freshet.bench.peers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/** Passes TCP connections on to a loopback port, and holds each request back for a while. */
public final class SlowRelay implements AutoCloseable {
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private SlowRelay(ServerSocket listener) {
    this.listener = listener;
  }

  public static SlowRelay to(int serverPort, Duration delay) {
    try {
      SlowRelay relay = new SlowRelay(new ServerSocket(0, 200, InetAddress.getLoopbackAddress()));
      relay.threads.execute(() -> relay.accept(serverPort, delay));
      return relay;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept(int serverPort, Duration delay) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        // The first bytes after an answer begin a request.
        AtomicBoolean isAnswered = new AtomicBoolean(true);
        threads.execute(
            () ->
                pump(
                    client,
                    server,
                    () -> Thread.sleep(isAnswered.getAndSet(false) ? delay.toMillis() : 0)));
        threads.execute(() -> pump(server, client, () -> isAnswered.set(true)));
      }
    } catch (IOException closed) {
      // The relay is over.
    }
  }

  private interface Step {
    void take() throws InterruptedException;
  }

  private static void pump(Socket from, Socket to, Step beforeEachPiece) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      int length;
      while ((length = from.getInputStream().read(buffer)) > 0) {
        beforeEachPiece.take();
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException | InterruptedException closed) {
      // The other direction ended first, or the relay did.
    }
  }
}

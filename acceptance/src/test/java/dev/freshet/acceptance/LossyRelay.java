package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Passes TCP connections on to a loopback port, and can lose the answer to a chosen request. */
final class LossyRelay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
  private final AtomicReference<String> doomed = new AtomicReference<>();

  LossyRelay(int serverPort) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
              sockets.add(client);
              AtomicBoolean lose = new AtomicBoolean();
              threads.execute(
                  () ->
                      pump(
                          client,
                          server,
                          text -> {
                            String start = doomed.get();
                            if (start != null
                                && text.startsWith(start)
                                && doomed.compareAndSet(start, null)) {
                              lose.set(true);
                            }
                            return true;
                          }));
              threads.execute(() -> pump(server, client, text -> !lose.get()));
            }
          } catch (IOException closed) {
            // The relay is over.
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** The server will carry out the next request that starts like this, and the client not hear. */
  void loseAnswerTo(String requestStart) {
    doomed.set(requestStart);
  }

  boolean hasLostIt() {
    return doomed.get() == null;
  }

  private static void pump(Socket from, Socket to, Predicate<String> passes) {
    try (from;
        to) {
      byte[] buffer = new byte[1 << 16];
      int length;
      while ((length = from.getInputStream().read(buffer)) > 0
          && passes.test(new String(buffer, 0, Math.min(length, 300), UTF_8))) {
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException closed) {
      // The other direction ended first.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }
}

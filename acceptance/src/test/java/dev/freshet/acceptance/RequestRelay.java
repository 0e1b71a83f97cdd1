package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Passes HTTP on to a loopback port, and shows each request first to a listener that may wait. */
final class RequestRelay implements AutoCloseable {
  private static final Pattern REQUEST = Pattern.compile("([A-Z]{3,6} /\\S*) HTTP/1.1");

  private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<Socket> clients = new ConcurrentLinkedQueue<>();

  /** The listener is given the method and the path, with its query. */
  RequestRelay(int serverPort, Consumer<String> listener) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = socket.accept();
              Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
              clients.add(client);
              threads.execute(() -> pump(client, server, listener));
              threads.execute(() -> pump(server, client, answer -> {}));
            }
          } catch (IOException closed) {
            // The relay is over.
          }
        });
  }

  int port() {
    return socket.getLocalPort();
  }

  private static void pump(Socket from, Socket to, Consumer<String> listener) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      int length;
      while ((length = from.getInputStream().read(buffer)) > 0) {
        Matcher request = REQUEST.matcher(new String(buffer, 0, Math.min(length, 600), ISO_8859_1));
        if (request.lookingAt()) {
          listener.accept(request.group(1));
        }
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException closed) {
      // The other direction ended first.
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
    for (Socket client : clients) {
      client.close();
    }
    threads.shutdownNow();
  }
}

package dev.freshet.cli.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.Freshet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;

/**
 * Answers the S3 client on loopback during the rehearsal, and keeps nothing. The client has over a
 * thousand classes, which each run on S3 would else load from their jars.
 */
final class StandInStore implements AutoCloseable {
  private static final String LISTING =
      """
      <ListBucketResult><Contents><Key>other</Key><Size>1</Size><ETag>"0"</ETag>
      <LastModified>2024-01-01T00:00:00.000Z</LastModified></Contents></ListBucketResult>""";

  private final Set<String> written = new HashSet<>();
  private final HttpServer server;

  StandInStore() throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  /** Settings that leave the client nothing to look up elsewhere. */
  void pointTo(Freshet.Builder builder) {
    builder
        .storage("s3.endpoint", "http://127.0.0.1:" + server.getAddress().getPort())
        .storage("s3.region", "us-east-1")
        .storage("s3.access_key", "none")
        .storage("s3.secret_key", "none");
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    exchange.getRequestBody().readAllBytes();
    exchange.getResponseHeaders().add("ETag", "\"0\"");
    exchange.getResponseHeaders().add("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT");
    switch (exchange.getRequestMethod()) {
      case "PUT" -> exchange.sendResponseHeaders(written.add(path) ? 200 : 412, -1);
      case "DELETE" -> exchange.sendResponseHeaders(204, -1);
      case "HEAD" -> exchange.sendResponseHeaders(404, -1);
      default -> {
        if (exchange.getRequestURI().getQuery() != null) {
          send(exchange, 200, LISTING);
        } else if (path.endsWith("/_last_checkpoint")) {
          send(exchange, 200, "{}");
        } else {
          send(exchange, 404, "<Error><Code>NoSuchKey</Code></Error>");
        }
      }
    }
    exchange.close();
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

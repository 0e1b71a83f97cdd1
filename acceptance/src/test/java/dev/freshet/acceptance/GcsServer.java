package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;

/**
 * As much of Cloud Storage's JSON API as the connector uses, for one bucket in memory, on loopback.
 * An upload's precondition is judged when the upload ends. It serves one request at a time.
 */
final class GcsServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String OBJECTS = "/storage/v1/b/lake/o";

  @SuppressWarnings("ArrayRecordComponent")
  private record Stored(byte[] content, long generation, Instant time) {}

  private final HttpServer server;
  private final NavigableMap<String, Stored> objects = new TreeMap<>();
  private final List<Map<String, String>> uploads = new ArrayList<>();
  private volatile Consumer<String> beforeEnd = name -> {};
  private long generation;

  GcsServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
  }

  /** Runs once, with the object's name. */
  void beforeNextUploadEnds(Consumer<String> action) {
    beforeEnd = action;
  }

  void put(String name, byte[] content) {
    objects.put(name, new Stored(content, ++generation, Instant.now()));
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    Map<String, String> query = queryOf(exchange);
    InputStream in = exchange.getRequestBody();
    boolean isZipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
    byte[] body = (isZipped ? new GZIPInputStream(in) : in).readAllBytes();
    if (path.startsWith("/session/")) {
      store(exchange, uploads.get(Integer.parseInt(path.substring("/session/".length()))), body);
    } else if ("resumable".equals(query.get("uploadType"))) {
      query.putIfAbsent("name", JSON.readTree(body).path("name").asText());
      uploads.add(query);
      exchange.getResponseHeaders().set("Location", url() + "session/" + (uploads.size() - 1));
      send(exchange, 200, new byte[0]);
    } else if (path.startsWith("/upload/")) {
      // Only the empty object that stands for a folder comes in one request.
      query.putIfAbsent(
          "name", new String(body, UTF_8).replaceFirst("(?s).*\"name\":\"([^\"]*)\".*", "$1"));
      store(exchange, query, new byte[0]);
    } else if (path.equals(OBJECTS)) {
      send(exchange, 200, JSON.writeValueAsBytes(listing(query)));
    } else if (path.contains(OBJECTS)) {
      serve(exchange, path.substring(path.indexOf(OBJECTS) + OBJECTS.length() + 1), query);
    } else {
      send(
          exchange,
          200,
          "{\"name\": \"lake\", \"timeCreated\": \"2024-01-01T00:00:00Z\"}".getBytes(UTF_8));
    }
  }

  private void store(HttpExchange exchange, Map<String, String> upload, byte[] content)
      throws IOException {
    String name = upload.get("name");
    Consumer<String> action = beforeEnd;
    beforeEnd = any -> {};
    action.accept(name);
    String present = String.valueOf(objects.containsKey(name) ? objects.get(name).generation() : 0);
    if (!upload.getOrDefault("ifGenerationMatch", present).equals(present)) {
      refuse(exchange, 412, "conditionNotMet");
      return;
    }
    put(name, content);
    send(exchange, 200, JSON.writeValueAsBytes(described(name)));
  }

  private void serve(HttpExchange exchange, String name, Map<String, String> query)
      throws IOException {
    if (!objects.containsKey(name)) {
      refuse(exchange, 404, "notFound");
    } else if (exchange.getRequestMethod().equals("DELETE")) {
      objects.remove(name);
      send(exchange, 204, new byte[0]);
    } else if (!"media".equals(query.get("alt"))) {
      send(exchange, 200, JSON.writeValueAsBytes(described(name)));
    } else {
      byte[] content = objects.get(name).content();
      String range = exchange.getRequestHeaders().getFirst("Range");
      String[] ends = (range == null ? "0-" : range.substring("bytes=".length())).split("-", -1);
      int from = Integer.parseInt(ends[0]);
      int to =
          ends[1].isEmpty()
              ? content.length
              : (int) Math.min(content.length, Long.parseLong(ends[1]) + 1);
      exchange
          .getResponseHeaders()
          .set("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + content.length);
      send(exchange, 206, Arrays.copyOfRange(content, from, to));
    }
  }

  private ObjectNode listing(Map<String, String> query) {
    String prefix = query.getOrDefault("prefix", "");
    ObjectNode listing = JSON.createObjectNode();
    ArrayNode items = listing.putArray("items");
    TreeSet<String> folders = new TreeSet<>();
    for (String name : objects.subMap(prefix, prefix + Character.MAX_VALUE).keySet()) {
      int slash = query.containsKey("delimiter") ? name.indexOf('/', prefix.length()) : -1;
      if (slash < 0) {
        items.add(described(name));
      } else {
        folders.add(name.substring(0, slash + 1));
      }
    }
    folders.forEach(listing.putArray("prefixes")::add);
    return listing;
  }

  private ObjectNode described(String name) {
    Stored object = objects.get(name);
    CRC32C sum = new CRC32C();
    sum.update(object.content());
    return JSON.createObjectNode()
        .put("crc32c", ByteBuffer.allocate(4).putInt((int) sum.getValue()).array())
        .put("bucket", "lake")
        .put("name", name)
        .put("size", String.valueOf(object.content().length))
        .put("generation", String.valueOf(object.generation()))
        .put("metageneration", "1")
        .put("timeCreated", object.time().toString())
        .put("updated", object.time().toString());
  }

  private static void refuse(HttpExchange exchange, int status, String reason) throws IOException {
    String error = "{\"error\": {\"code\": %s, \"errors\": [{\"reason\": \"%s\"}]}}";
    send(exchange, status, error.formatted(status, reason).getBytes(UTF_8));
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private static Map<String, String> queryOf(HttpExchange exchange) {
    Map<String, String> query = new HashMap<>();
    for (String pair : String.valueOf(exchange.getRequestURI().getRawQuery()).split("&", -1)) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], URLDecoder.decode(parts[parts.length - 1], UTF_8));
    }
    return query;
  }
}

package dev.freshet.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A child process that answers each line of JSON with one line of JSON, and ends when its input
 * does. So it never outlives this JVM.
 */
public final class PeerProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LOG_TAIL = 4000;

  private final Process process;
  private final Path log;
  private final BufferedWriter requests;
  private final BufferedReader replies;

  /** Starts the process, with its standard error going to the log. */
  public PeerProcess(ProcessBuilder command, Path log) {
    try {
      this.process = command.redirectError(log.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.log = log;
    this.requests = process.outputWriter(UTF_8);
    this.replies = process.inputReader(UTF_8);
  }

  /** Sends a request and waits for the reply. One with an {@code error} field is thrown. */
  public synchronized JsonNode ask(Object request) {
    try {
      requests.append(JSON.writeValueAsString(request)).append('\n').flush();
      String line = replies.readLine();
      if (line == null) {
        throw died(request);
      }
      JsonNode reply = JSON.readTree(line);
      if (reply.has("error")) {
        throw new PeerException(reply.get("error").asText() + "\nin: " + request);
      }
      return reply;
    } catch (IOException e) {
      throw died(request + " (" + e + ")");
    }
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    try {
      requests.close();
      process.waitFor(30, TimeUnit.SECONDS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private PeerException died(Object request) {
    try {
      String text = new String(Files.readAllBytes(log), UTF_8);
      return new PeerException(
          "the peer died on "
              + request
              + "\n"
              + text.substring(Math.max(0, text.length() - LOG_TAIL)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

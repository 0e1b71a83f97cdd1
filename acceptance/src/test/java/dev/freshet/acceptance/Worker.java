package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.Freshet;
import dev.freshet.spi.FreshetException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Freshet in a process of its own. For each line {@code STORY STEP FOLDER} on its input it runs
 * once. It prints {@code read} or {@code write} before each storage operation, and then the
 * outcome.
 */
final class Worker implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  /** Starts one, whose temporary files lie in the folder. */
  Worker(Path temp) throws IOException {
    process =
        new ProcessBuilder(javaCommand(Worker.class, Files.createDirectories(temp)))
            .redirectError(ProcessBuilder.Redirect.appendTo(temp.resolve("errors.log").toFile()))
            .start();
    output = process.inputReader(UTF_8);
  }

  static List<String> javaCommand(Class<?> main, Path temp) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-Djava.io.tmpdir=" + temp,
        "-cp",
        System.getProperty("java.class.path"),
        main.getName());
  }

  void start(Story story, int step, Path folder) throws IOException {
    process.getOutputStream().write((story + " " + step + " " + folder + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  String nextEvent() throws IOException {
    return requireNonNull(output.readLine(), "the worker has died");
  }

  static boolean isOperation(String event) {
    return event.equals("read") || event.equals("write");
  }

  String outcome() throws IOException {
    String event = nextEvent();
    while (isOperation(event)) {
      event = nextEvent();
    }
    return event;
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) throws IOException {
    WatchedStorage storage = new WatchedStorage();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Freshet freshet = storage.attachTo(Freshet.builder().threads(2)).open()) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        String[] words = line.split(" ", 3);
        try {
          System.out.println(
              storage
                  .during(
                      operation -> System.out.println(operation.writes() ? "write" : "read"),
                      () ->
                          Story.valueOf(words[0])
                              .run(freshet, Path.of(words[2]), Integer.parseInt(words[1])))
                  .outcome());
        } catch (FreshetException e) {
          System.out.println(e.getMessage().replace('\n', ' '));
        }
      }
    }
  }
}

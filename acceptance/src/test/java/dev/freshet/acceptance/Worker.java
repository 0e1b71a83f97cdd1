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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Freshet in a process of its own. For each line {@code VERB STORY STEP FOLDER} on its input it
 * runs or erases once. It prints {@code read} or {@code write} before each storage operation, and
 * then the outcome.
 */
final class Worker implements AutoCloseable {
  /** Where a run prints {@code held} and stands still, so that it cannot outrun a kill. */
  enum Hold {
    NOWHERE,
    BEFORE_TENTH_FILE,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  private final Process process;
  private final BufferedReader output;

  /** Starts one, whose temporary files lie in the folder. */
  Worker(Path temp) throws IOException {
    this(temp, Hold.NOWHERE);
  }

  Worker(Path temp, Hold hold) throws IOException {
    List<String> command =
        new ArrayList<>(javaCommand(Worker.class, Files.createDirectories(temp)));
    command.add(hold.name());
    process =
        new ProcessBuilder(command)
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
    send("run " + story + " " + step + " " + folder);
  }

  /** Has it erase {@link Story#PERSON}. */
  void startErasing(Story story, int step, Path folder) throws IOException {
    send("erase " + story + " " + step + " " + folder);
  }

  private void send(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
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
        String[] words = line.split(" ", 4);
        try {
          System.out.println(
              storage.during(watcher(Hold.valueOf(arguments[0])), () -> work(freshet, words)));
        } catch (FreshetException e) {
          System.out.println(e.getMessage().replace('\n', ' '));
        }
      }
    }
  }

  private static String work(Freshet freshet, String[] words) {
    Story story = Story.valueOf(words[1]);
    int step = Integer.parseInt(words[2]);
    Path folder = Path.of(words[3]);
    return words[0].equals("run")
        ? story.run(freshet, folder, step).outcome().name()
        : "erased " + freshet.erase(story.pipeline(folder, step), Story.PERSON).rowsErased();
  }

  private static WatchedStorage.Watcher watcher(Hold hold) {
    AtomicInteger files = new AtomicInteger();
    return new WatchedStorage.Watcher() {
      @Override
      public void before(WatchedStorage.Operation operation) {
        System.out.println(operation.writes() ? "write" : "read");
        holdIf(
            hold == Hold.BEFORE_TENTH_FILE
                && operation.name().equals("publish")
                && files.incrementAndGet() == 10);
        holdIf(hold == Hold.BEFORE_COMMIT && operation.isCommit());
      }

      @Override
      public void after(WatchedStorage.Operation operation) {
        holdIf(hold == Hold.AFTER_COMMIT && operation.isCommit());
      }
    };
  }

  private static void holdIf(boolean isThere) {
    if (isThere) {
      System.out.println("held");
      new Semaphore(0).acquireUninterruptibly();
    }
  }
}

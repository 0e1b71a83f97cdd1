package dev.freshet.cli;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Turns SIGTERM and SIGINT into an interrupt, so that work ends and cleans up before the exit. */
final class Signals {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Thread worker = Thread.currentThread();
  private final AtomicInteger received = new AtomicInteger();

  /**
   * A shutdown hook would not do: libraries refuse to work once the JVM is shutting down, and the
   * exit status could not be chosen. Reflection avoids a compiler warning that has no off switch.
   */
  void install() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      for (Map.Entry<String, Integer> kind : Map.of("INT", 2, "TERM", 15).entrySet()) {
        Object action =
            Proxy.newProxyInstance(
                Signals.class.getClassLoader(),
                new Class<?>[] {handler},
                (proxy, method, arguments) -> {
                  handle(kind.getValue());
                  return null;
                });
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(kind.getKey()), action);
      }
    } catch (ReflectiveOperationException e) {
      // The JVM's own handling stays. It is safe, since a commit is all or nothing.
    }
  }

  /** Runs on a thread of its own. A second signal, or work that will not stop, ends the process. */
  private void handle(int number) throws InterruptedException {
    if (received.getAndIncrement() == 0) {
      worker.interrupt();
      Thread.sleep(PATIENCE.toMillis());
    }
    System.exit(128 + number);
  }
}

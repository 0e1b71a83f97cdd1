package dev.freshet.acceptance;

import dev.freshet.Freshet;
import dev.freshet.StorageHook;
import dev.freshet.internal.storage.Pending;
import dev.freshet.internal.storage.Storage;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.function.Supplier;

/** Lets a test step in before and after each storage operation of an instance. */
final class WatchedStorage {
  private static final Set<String> READS = Set.of("stat", "list", "walk", "read", "localize");
  private static final Set<String> WRITES = Set.of("create", "replace", "delete", "publish");

  record Operation(String name, boolean writes, String location) {
    boolean isCommit() {
      return name.equals("create") && location.endsWith(".json");
    }
  }

  interface Watcher {
    void before(Operation operation) throws IOException;

    default void after(Operation operation) throws IOException {}
  }

  private volatile Watcher watcher = operation -> {};

  Freshet.Builder attachTo(Freshet.Builder builder) {
    return StorageHook.wrap(builder, this::wrap);
  }

  <T> T during(Watcher next, Supplier<T> work) {
    watcher = next;
    try {
      return work.get();
    } finally {
      watcher = operation -> {};
    }
  }

  private Storage wrap(Storage real) {
    return (Storage)
        Proxy.newProxyInstance(
            Storage.class.getClassLoader(),
            new Class<?>[] {Storage.class},
            (proxy, method, arguments) -> {
              String name = method.getName();
              try {
                if (!READS.contains(name) && !WRITES.contains(name)) {
                  return method.invoke(real, arguments);
                }
                Operation operation =
                    new Operation(
                        name,
                        WRITES.contains(name),
                        arguments[name.equals("publish") ? 1 : 0].toString());
                watcher.before(operation);
                Object result = method.invoke(real, arguments);
                if (result instanceof Pending<?> upload) {
                  upload.get();
                }
                watcher.after(operation);
                return result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}

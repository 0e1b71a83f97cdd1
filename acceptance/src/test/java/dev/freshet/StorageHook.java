package dev.freshet;

import dev.freshet.internal.storage.Storage;
import java.util.function.UnaryOperator;

/** Gives tests in other packages the builder's hook for wrapping storage. */
public final class StorageHook {
  private StorageHook() {}

  public static Freshet.Builder wrap(Freshet.Builder builder, UnaryOperator<Storage> wrapper) {
    return builder.wrapStorage(wrapper);
  }
}

package dev.freshet.internal.run;

import dev.freshet.Freshet;
import dev.freshet.internal.cluster.Cluster;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Function;

/** Lets the Spark module give an instance a cluster, which is no part of the public API. */
public final class Clusters {
  private static final Map<Object, Function<Map<String, String>, Cluster>> BY_BUILDER =
      Collections.synchronizedMap(new WeakHashMap<>());

  private Clusters() {}

  public static void attach(
      Freshet.Builder builder, Function<Map<String, String>, Cluster> cluster) {
    BY_BUILDER.put(builder, cluster);
  }

  /** The cluster of a builder, given the storage settings that its tasks must use. */
  public static Optional<Cluster> of(Freshet.Builder builder, Map<String, String> storageSettings) {
    return Optional.ofNullable(BY_BUILDER.get(builder))
        .map(cluster -> cluster.apply(Map.copyOf(storageSettings)));
  }
}

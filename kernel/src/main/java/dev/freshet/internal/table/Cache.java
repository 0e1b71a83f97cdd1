package dev.freshet.internal.table;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Keeps the most recently used values up to a total weight. Thread-safe. */
public final class Cache<K, V> {
  private final long capacity;
  private final ToLongFunction<V> weigher;
  private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);
  private long weight;

  public Cache(long capacity, ToLongFunction<V> weigher) {
    this.capacity = capacity;
    this.weigher = weigher;
  }

  public static <K, V> Cache<K, V> ofSize(int entries) {
    return new Cache<>(entries, value -> 1);
  }

  public long capacity() {
    return capacity;
  }

  public synchronized Optional<V> find(K key) {
    return Optional.ofNullable(values.get(key));
  }

  /** Does not count as a use. */
  public synchronized boolean has(K key) {
    return values.containsKey(key);
  }

  /** Loads outside the lock, so two threads may both load. */
  public V get(K key, Supplier<V> loader) {
    return find(key).orElseGet(() -> put(key, loader.get()));
  }

  public synchronized V put(K key, V value) {
    remove(key);
    values.put(key, value);
    weight += weigher.applyAsLong(value);
    Iterator<V> oldest = values.values().iterator();
    while (weight > capacity && oldest.hasNext()) {
      weight -= weigher.applyAsLong(oldest.next());
      oldest.remove();
    }
    return value;
  }

  public synchronized void removeIf(Predicate<K> unwanted) {
    values.keySet().stream().filter(unwanted).toList().forEach(this::remove);
  }

  public synchronized void remove(K key) {
    V old = values.remove(key);
    if (old != null) {
      weight -= weigher.applyAsLong(old);
    }
  }
}

package dev.freshet.internal.duck;

import java.io.Serializable;

/** What DuckDB may use: bytes of memory, threads, and a local folder to spill into. */
public record Settings(long memoryBytes, int threads, String tempFolder) implements Serializable {}

package dev.freshet.internal.cluster;

import java.io.Serializable;
import java.util.List;

/** What one task read, and the files that it made. */
public record Usage(long bytesRead, List<String> files, long bytesWritten)
    implements Serializable {}

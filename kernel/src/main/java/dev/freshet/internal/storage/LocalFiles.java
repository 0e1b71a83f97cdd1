package dev.freshet.internal.storage;

import java.util.List;

/** Local paths that stand for files, in the order asked for, until {@code release} is run. */
public record LocalFiles(List<String> paths, Runnable release) {}

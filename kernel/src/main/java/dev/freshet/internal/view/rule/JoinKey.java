package dev.freshet.internal.view.rule;

import java.util.Set;

/** Columns by which an input's rows are joined only to be counted, summed or found to exist. */
public record JoinKey(String input, Set<String> columns) {}

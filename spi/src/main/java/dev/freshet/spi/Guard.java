package dev.freshet.spi;

/**
 * A rule that must hold. If the query has rows, nothing is written, and the error shows up to ten
 * of them as {@code column=value}.
 *
 * @param code the error's code
 * @param offenders a query of what breaks the rule, with columns named for the user to read
 * @param problem completes "pipeline 'p' has 3 ...", such as "keys with more than one row"
 * @param remedy what the user can do, in whole sentences
 */
public record Guard(ErrorCode code, String offenders, String problem, String remedy) {}

package dev.freshet.internal.run;

import dev.freshet.internal.plan.Program;

/**
 * A pipeline, bound and checked for one attempt.
 *
 * @param mustRecord whether progress has to be written even if no input has changed
 */
record Setup(
    Program program,
    TargetShape shape,
    Ownership ownership,
    PinnedLookups lookups,
    boolean mustRecord) {}

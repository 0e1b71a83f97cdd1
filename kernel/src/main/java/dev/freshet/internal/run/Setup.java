package dev.freshet.internal.run;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.plan.Program;
import java.util.List;
import java.util.Map;

/**
 * A pipeline, bound and checked for one attempt.
 *
 * @param inputs the columns of the source and of each lookup
 * @param mustRecord whether progress has to be written even if no input has changed
 */
record Setup(
    Map<String, List<Field>> inputs,
    Program program,
    TargetShape shape,
    Ownership ownership,
    PinnedLookups lookups,
    boolean mustRecord) {}

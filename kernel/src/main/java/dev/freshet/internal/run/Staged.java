package dev.freshet.internal.run;

import dev.freshet.internal.delta.DataFile;
import dev.freshet.internal.delta.FileActions;
import java.util.List;
import java.util.Map;

/** Files that are written and wait for their commit. */
record Staged(FileActions target, Map<String, List<DataFile>> states) {}

package dev.freshet;

import java.util.Map;

/** What a run would do now. Freshet implements this and may add methods. */
public interface Preview {
  /** The report that the run would give, without the files and bytes that it would write. */
  RunReport expected();

  /** For each lookup, how it is read and what a revision of it costs, for people to read. */
  Map<String, String> lookups();
}

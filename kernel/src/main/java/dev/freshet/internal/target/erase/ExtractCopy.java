package dev.freshet.internal.target.erase;

import dev.freshet.Pipeline;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.TargetState;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * The rows that a target's state keeps of an extract among the inputs.
 *
 * @param isOnlyNew whether it gathers the rows of files, and so is not replaced by the next extract
 */
public record ExtractCopy(String input, FileSet files, boolean isOnlyNew) {
  public static List<ExtractCopy> of(Pipeline pipeline, TargetState target) {
    List<ExtractCopy> copies = new ArrayList<>();
    pipeline
        .lookups()
        .forEach(
            (name, input) -> {
              Pin pin = target.recorded().pins().get(name);
              if (input.extract().isPresent() && pin != null && !pin.isTable()) {
                copies.add(
                    new ExtractCopy(
                        name,
                        new FileSet(
                            target.location(),
                            Schema.of(pin.storedColumns()),
                            target.stateFiles(Inputs.copyOf(name))),
                        ExtractSpec.behind(input.extract().get()).isOnlyNew()));
              }
            });
    return copies;
  }

  /** How many rows meet the condition. Empty if the copy lacks its columns. */
  public OptionalLong count(Scans scans, RowCondition condition) {
    return condition.misfit(scans.session(), files.schema().columns()).isPresent()
        ? OptionalLong.empty()
        : OptionalLong.of(scans.session().count(where(scans, condition.sql())));
  }

  String where(Scans scans, String condition) {
    return "(from " + scans.live(files, files.schema().columns()) + " where " + condition + ")";
  }
}

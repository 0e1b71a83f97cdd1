package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.fixtures.TestTable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A file that run after run looks into is kept in memory, and never outlives its rows. */
class HeldLookupsTest extends SourceAndTarget {
  private static final int RUNS = 17;
  private static final long KINDS = 5000;

  private TestTable names;
  private int ids;

  @BeforeEach
  void start() {
    defineSource("id int, kind int").create(commit -> commit.append("(0, 0)"));
  }

  @Test
  void aLookupIsReadNoMoreUntilItChangesOrIsErased() {
    createNames("sha256(range::varchar)");
    long whole = names.files().get(0).toFile().length();
    assertThat(bytesOfRuns(freshet, 3)).isGreaterThan(whole / 2);
    assertThat(bytesOfRuns(freshet, RUNS)).isLessThan(whole / 10);

    names.delete("kind = 1");
    bytesOfRuns(freshet, 1);
    assertThat(target.query("select count(name) from t where kind = 1")).containsExactly("0");
    assertThat(bytesOfRuns(freshet, RUNS)).isLessThan(whole / 10);
    assertThat(freshet.verify(joined()).matches()).isTrue();

    source.delete("id = 0");
    freshet.erase(joined(), "id = 0");
    assertThat(bytesOfRuns(freshet, 1)).isGreaterThan(whole / 2);
  }

  @Test
  void aSmallFileThatWouldFillTheMemoryIsNotHeld() {
    createNames("repeat(sha256((range % 2)::varchar), 100)");
    try (Freshet small = Freshet.builder().memory("256MB").open()) {
      long early = bytesOfRuns(small, 3);

      assertThat(bytesOfRuns(small, RUNS)).isGreaterThanOrEqualTo(early).isPositive();
    }
  }

  private void createNames(String name) {
    names =
        TestTable.define(folder.resolve("names"), "kind int, name varchar")
            .deletionVectors(true)
            .create(
                commit -> commit.append("select range, %s from range(%s)".formatted(name, KINDS)));
  }

  /** What the last of them read of the lookup. */
  private long bytesOfRuns(Freshet instance, int runs) {
    return IntStream.range(0, runs)
        .mapToLong(
            run -> {
              source.append("(%s, %s)".formatted(++ids, ids % 3));
              return instance.run(joined()).inputs().get("names").bytesRead();
            })
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  private Pipeline joined() {
    return copy()
        .lookup("names", Lookup.delta(names.location()))
        .sql("select s.*, name from source s left join names using (kind)")
        .refresh(Refresh.INCREMENTAL)
        .build();
  }
}

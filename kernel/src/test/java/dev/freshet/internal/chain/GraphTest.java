package dev.freshet.internal.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Chain;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GraphTest {
  @TempDir Path lake;

  @Test
  void ordersBySourcesAndLookupsAndOtherwiseAsGiven() {
    Pipeline report =
        pipeline("report", "totals", "report").lookup("p", Lookup.delta(lake + "/prices")).build();
    Pipeline north = pipeline("north", "n", "totals").build();
    Pipeline south = pipeline("south", "s", "totals").build();
    Pipeline prices = pipeline("prices", "raw", "prices").build();
    Pipeline apart = pipeline("apart", "x", "y").build();

    Chain chain = Chain.of(report, apart, prices, south, north);

    assertThat(chain.pipelines()).containsExactly(south, north, prices, report, apart);
    assertThat(chain.upstreamOf(report)).containsExactly(south, north, prices);
  }

  @Test
  void namesEveryPipelineOfACircle() {
    assertThatThrownBy(
            () ->
                Chain.of(
                    pipeline("a", "3", "1").build(),
                    pipeline("b", "1", "2").build(),
                    pipeline("c", "2", "3").build()))
        .hasMessageContaining(
            "PIPELINE_CYCLE: pipeline 'a' reads the target of 'c', which reads the target of 'b', which reads the target of 'a'.");
  }

  @Test
  void seesThroughALinkToATableThatDoesNotExistYet() throws IOException {
    Files.createSymbolicLink(lake.resolve("link"), lake);
    assertThatThrownBy(() -> Chain.of(pipeline("a", "link/t", "t").build()))
        .hasMessageContaining("reads its own target");
  }

  @Test
  void refusesTwoPipelinesThatWouldShareProgress() {
    assertThatThrownBy(
            () -> Chain.of(pipeline("a", "x", "t").build(), pipeline("a", "y", "t").build()))
        .hasMessageContaining("have the same name and target");
  }

  @Test
  void theWaitAfterFailuresDoublesUpToFiveMinutes() {
    List<Long> seconds = new ArrayList<>();
    Backoff backoff = null;
    for (int failure = 0; failure < 100; failure++) {
      backoff = Backoff.after(backoff, Duration.ofSeconds(30), 0);
      seconds.add(Duration.ofNanos(backoff.dueNanos()).toSeconds());
    }
    assertThat(seconds).startsWith(60L, 120L, 240L, 300L).endsWith(300L);
    assertThat(Backoff.after(null, Duration.ofHours(2), 0).dueNanos())
        .isEqualTo(Duration.ofHours(2).toNanos());
  }

  private Pipeline.Builder pipeline(String name, String source, String target) {
    return Pipeline.builder(name)
        .source(Source.delta(lake + "/" + source))
        .target(Target.delta(lake + "/" + target));
  }
}

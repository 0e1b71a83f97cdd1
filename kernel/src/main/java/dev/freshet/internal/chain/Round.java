package dev.freshet.internal.chain;

import dev.freshet.Chain;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.spi.ErrorCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** One pass over a chain: it starts each pipeline, in order, as soon as it has none to wait for. */
final class Round {
  private final Rounds rounds;
  private final Chain chain;
  private final Crew crew;
  private final Predicate<Pipeline> isDue;
  private final Set<Pipeline> open;
  private final Map<Pipeline, List<Pipeline>> awaited = new HashMap<>();
  private final Map<Pipeline, RunReport> reports = new HashMap<>();

  /** For each pipeline that has failed or was skipped, the one that failed first. */
  private final Map<Pipeline, Pipeline> causes = new HashMap<>();

  /** Those that have shared the memory with another run. */
  private final Set<Pipeline> accompanied = new HashSet<>();

  /** Those that ran out of memory meanwhile, and get another try by themselves. */
  private final Set<Pipeline> crowdedOut = new HashSet<>();

  Round(Rounds rounds, Crew crew, Predicate<Pipeline> isDue) {
    this.rounds = rounds;
    this.chain = rounds.chain();
    this.crew = crew;
    this.isDue = isDue;
    this.open = new LinkedHashSet<>(chain.pipelines());
  }

  /** The reports, in the chain's order. */
  Map<Pipeline, RunReport> play() {
    while (!open.isEmpty()) {
      Optional<Pipeline> ready = crew.hasRoom() ? ready() : Optional.empty();
      if (ready.isPresent()) {
        begin(ready.get());
      } else {
        Crew.Ended ended = crew.next();
        end(ended.pipeline(), ended.report().get());
      }
    }
    Map<Pipeline, RunReport> ordered = new LinkedHashMap<>();
    chain.pipelines().stream()
        .filter(reports::containsKey)
        .forEach(pipeline -> ordered.put(pipeline, reports.get(pipeline)));
    return ordered;
  }

  private Optional<Pipeline> ready() {
    if (!crowdedOut.isEmpty()) {
      return open.stream()
          .filter(crowdedOut::contains)
          .findFirst()
          .filter(any -> crew.running().isEmpty());
    }
    return open.stream()
        .filter(pipeline -> !crew.running().contains(pipeline))
        .filter(pipeline -> awaitedBy(pipeline).stream().noneMatch(open::contains))
        .findFirst();
  }

  /** Writers of one table keep their order too, since they would only make each other retry. */
  private List<Pipeline> awaitedBy(Pipeline pipeline) {
    return awaited.computeIfAbsent(
        pipeline,
        same -> {
          Set<Pipeline> related = new HashSet<>(chain.upstreamOf(pipeline));
          if (rounds.jobs() > 1) {
            related.addAll(chain.writersOf(pipeline.target().location()));
          }
          return chain.pipelines().stream()
              .takeWhile(earlier -> !earlier.equals(pipeline))
              .filter(related::contains)
              .toList();
        });
  }

  private void begin(Pipeline pipeline) {
    List<Pipeline> upstream = chain.upstreamOf(pipeline);
    Optional<Pipeline> cause =
        upstream.stream().map(causes::get).filter(Objects::nonNull).findFirst();
    if (!crowdedOut.contains(pipeline)
        && (!reports.keySet().containsAll(upstream) || !isDue.test(pipeline))) {
      open.remove(pipeline);
    } else if (cause.isPresent()) {
      causes.put(pipeline, cause.get());
      end(pipeline, rounds.skip(pipeline, cause.get()));
    } else {
      crew.start(pipeline, () -> rounds.attempt(pipeline));
      if (crew.running().size() > 1) {
        accompanied.addAll(crew.running());
      }
    }
  }

  private void end(Pipeline pipeline, RunReport report) {
    boolean lackedMemory =
        report.error().filter(error -> error.code().equals(ErrorCode.OUT_OF_MEMORY)).isPresent();
    if (accompanied.remove(pipeline) && lackedMemory) {
      crowdedOut.add(pipeline);
      return;
    }
    if (report.outcome() == RunReport.Outcome.FAILED) {
      causes.putIfAbsent(pipeline, pipeline);
    }
    crowdedOut.remove(pipeline);
    open.remove(pipeline);
    reports.put(pipeline, report);
  }
}

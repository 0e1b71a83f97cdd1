package dev.freshet.internal.backfill;

import dev.freshet.Interval;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.Verification;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.intervals.Times;
import dev.freshet.internal.input.intervals.Walk;
import dev.freshet.internal.run.Verifier;
import dev.freshet.internal.run.Verifier.Findings;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Compares each finished chunk with the source as it is now. */
public record ChunkVerifier(Engine engine, Verifier verifier) {
  private static final int SAMPLE = 10;

  public Verification verify(Pipeline pipeline) {
    LedgerState state = LedgerState.read(engine, pipeline, engine.clock().instant());
    Walk walk = state.walk();
    if (walk.finished().isEmpty()) {
      throw new FreshetException(
          ErrorCode.NOT_LOADED,
          pipeline + " has no finished interval in " + pipeline.target().location() + ".",
          "Run or backfill it first.");
    }
    List<Interval> chunks = walk.chunks(walk.finished());
    List<Findings> all = new ArrayList<>();
    List<Interval> differing = new ArrayList<>();
    engine
        .parsedGlobs()
        .during(
            pipeline,
            chunks.size(),
            () -> {
              for (Interval chunk : chunks) {
                double done = (double) all.size() / chunks.size();
                engine.tell(listener -> listener.progressed(pipeline, "verify", done));
                Findings found = verify(pipeline, state.settings(), chunk);
                all.add(found);
                if (!found.matches()) {
                  differing.add(chunk);
                }
              }
            });
    List<String> unchecked =
        new ArrayList<>(
            all.stream().flatMap(found -> found.unchecked().stream()).distinct().toList());
    if (walk.chunksLeft() > 0) {
      unchecked.add(
          "Missing chunks, of which there are " + walk.chunksLeft() + ", were not compared.");
    }
    return new Findings(
        pipeline.name(),
        all.stream().mapToLong(Findings::expectedRows).sum(),
        all.stream().mapToLong(Findings::missingRows).sum(),
        all.stream().mapToLong(Findings::extraRows).sum(),
        sample(all, Findings::missingSample),
        sample(all, Findings::extraSample),
        sample(all, Findings::brokenRules),
        List.copyOf(differing),
        List.copyOf(unchecked));
  }

  private Findings verify(Pipeline pipeline, Intervals settings, Interval chunk) {
    for (int retry = 0; ; retry++) {
      try {
        return verifier.verify(pipeline, chunk);
      } catch (FreshetException e) {
        if (Retries.endsTheWalk(e)) {
          throw e;
        }
        if (retry == settings.retries() || !Retries.mayPass(e)) {
          throw new FreshetException(
              e.code(),
              Times.describe(chunk, settings.zone()) + " cannot be compared.",
              e.detail(),
              e);
        }
        Retries.pause(settings, retry);
      }
    }
  }

  private static List<String> sample(List<Findings> all, Function<Findings, List<String>> lines) {
    return all.stream().map(lines).flatMap(List::stream).distinct().limit(SAMPLE).toList();
  }
}

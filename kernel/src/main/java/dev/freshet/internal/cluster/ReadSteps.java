package dev.freshet.internal.cluster;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.internal.view.Reading;

/** The stages that bring rows to the shard of their unit. */
final class ReadSteps {
  private ReadSteps() {}

  static void read(Shard shard) {
    for (Split split : shard.task().messages(Split.class)) {
      if (split instanceof Split.Source source) {
        readSource(shard, source.files().open(shard.scans()));
      } else if (split instanceof Split.Changes changes) {
        readChanges(shard, shard.context().reading().change().of(changes.commits()));
      } else if (shard.shuffle().path() == ShufflePlan.Path.ROWS_THEN_OUTPUT) {
        // Stored rows are read one stage later, so that they are shuffled once.
        shard.task().send(shard.task().shard() % shard.shuffle().shards(), split);
      } else {
        ShippedLocator.ship(shard, (Split.Kept) split);
      }
    }
  }

  /** For {@link ShufflePlan.Path#ROWS_THEN_OUTPUT}. */
  static void runSql(Shard shard) {
    OutputChange change = shard.fromReceived();
    shipOutput(shard, change.relation());
    reportRead(shard, change.rowsRead());
    shard.task().messages(Split.Kept.class).forEach(split -> ShippedLocator.ship(shard, split));
  }

  private static void readSource(Shard shard, Input source) {
    Reading reading = shard.context().reading();
    if (shard.shuffle().path() == ShufflePlan.Path.OUTPUT) {
      shipOutput(
          shard,
          reading.loads().newest().on(shard.refresher().over(reading.lead(), source.all()), "1"));
    } else {
      shard.task().ship(Shard.SOURCE, source.all(), shard.sourceFields(), shardOfSourceRow(shard));
    }
  }

  private static void readChanges(Shard shard, InputChange some) {
    Reading reading = shard.context().reading();
    String signed = some.signed(shard.scans());
    if (shard.shuffle().path() != ShufflePlan.Path.OUTPUT) {
      shard.task().ship(Shard.CHANGES, signed, shard.changeFields(), shardOfSourceRow(shard));
    } else {
      OutputChange change =
          shard.refresher().ofPart(reading, () -> shard.open(reading.lead()), () -> signed);
      shipOutput(shard, change.relation());
      reportRead(shard, change.rowsRead());
    }
  }

  private static void shipOutput(Shard shard, String rows) {
    shard.task().ship(Shard.OUTPUT, rows, shard.outputFields(), shard.shardOfOutput());
  }

  private static String shardOfSourceRow(Shard shard) {
    return shard.shuffle().path() == ShufflePlan.Path.GROUPS
        ? shard
            .shuffle()
            .shardOf(
                shard
                    .program()
                    .view()
                    .unitOver(shard.task().session(), shard.context().reading().lead())
                    .orElseThrow(),
                Field.of(shard.program().unit()))
        : shard
            .shuffle()
            .shardOf(
                shard.sourceFields().stream().map(Field::quoted).toList(), shard.sourceFields());
  }

  private static void reportRead(Shard shard, long rows) {
    shard.task().report(StagedFiles.NOTHING.withRead(rows));
  }
}

package dev.freshet.internal.cluster;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.strategy.Planner;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.strategy.Stager;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.internal.view.Refresher;
import dev.freshet.internal.view.node.States;
import dev.freshet.spi.Load;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A task with its pipeline bound, and the channels on which rows travel between stages. */
record Shard(Engine engine, Task task, TaskContext context, ShufflePlan shuffle, Program program) {
  static final String SOURCE = "source";
  static final String CHANGES = "changes";
  static final String OUTPUT = "output";

  /** What a stage does with each shard. */
  interface Work extends Serializable {
    void on(Shard shard);
  }

  static Cluster.Stage<TaskContext> stage(
      String name, int shards, int nextShards, ShufflePlan shuffle, Work work) {
    return new Cluster.Stage<>(
        name,
        shards,
        (engine, context, shard, inputs) ->
            Task.run(
                engine,
                context.destination().target().table(),
                shard,
                nextShards,
                inputs,
                task ->
                    work.on(
                        new Shard(
                            engine,
                            task,
                            context,
                            shuffle,
                            context.bind(engine, task.session())))));
  }

  Scans scans() {
    return shuffle.compares()
        ? task.scans().withoutPruning(context.pipeline().intervals().isPresent())
        : task.scans();
  }

  Refresher refresher() {
    return new Refresher(program.view(), scans(), this::open, context.clock(), States.Store.EMPTY);
  }

  /** SQL for the shard of an output row. */
  String shardOfOutput() {
    return program.unit().isEmpty()
        ? shuffle.shardOfStored(program)
        : shuffle.shardOf(program.unitExpressions(), Field.of(program.unit()));
  }

  Input open(String input) {
    return context.input(input).open(scans());
  }

  Stager stager() {
    return new Stager(scans(), program, context.destination(), task.made());
  }

  Planner planner() {

    return new Planner(
        scans(),
        program,
        context.destination(),
        (table, hints) ->
            shuffle.sharesScan()
                ? new ShippedLocator(this, table)
                : new FileLocator(scans(), hints));
  }

  List<Field> sourceFields() {
    return context.lead().fields();
  }

  List<Field> changeFields() {
    return with(Field.of(context.reading().columns()), Load.COUNT, Load.VERSION);
  }

  List<Field> outputFields() {
    List<Field> fields = with(Field.of(program.request().output()), Load.COUNT);
    if (context.reading().keepsCommitsApart()) {
      fields.addAll(
          List.of(
              new Field(Load.ID, "BIGINT"),
              new Field(Load.TIME, "TIMESTAMPTZ"),
              new Field(Load.VERSION, "BIGINT")));
    }
    return fields;
  }

  /** The output of the rows and changes that were sent here. */
  OutputChange fromReceived() {
    return refresher()
        .ofPart(
            context.reading(),
            () -> Input.of(task.rows(SOURCE, sourceFields()), sourceFields()),
            () -> task.rows(CHANGES, changeFields()));
  }

  static List<Field> with(List<Field> fields, String... numbers) {
    List<Field> all = new ArrayList<>(fields);
    Stream.of(numbers).forEach(name -> all.add(new Field(name, "BIGINT")));
    return all;
  }
}

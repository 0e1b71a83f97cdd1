package dev.freshet.cli.start;

import dev.freshet.cli.Main;

/** Runs the commands on small tables, so that the JVM can list the classes that they load. */
final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] args) {
    System.exit(Main.run(new String[] {"strategies"}, builder -> {}));
  }
}

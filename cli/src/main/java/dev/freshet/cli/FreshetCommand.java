package dev.freshet.cli;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/** What every command does around its work: no failure leaves without a code and a status. */
abstract class FreshetCommand implements Callable<Integer> {
  final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);
  final Usage usage = new Usage(spec, ScopeType.LOCAL);
  private final Root root;

  FreshetCommand(Root root, String description) {
    this.root = root;
    spec.usageMessage().description(description).abbreviateSynopsis(true).sortOptions(false);
  }

  abstract ExitStatus execute(Printer printer);

  @Override
  public final Integer call() {

    Printer printer = new Printer(root.terminal(), root.json.get(), root.verbose.get());
    try {
      return execute(printer).code();
    } catch (FreshetException e) {
      return printer.failed(null, e).code();
    } catch (OutOfMemoryError e) {
      return printer
          .failed(
              null,
              new FreshetException(
                  ErrorCode.OUT_OF_MEMORY,
                  "the Java heap is full.",
                  "Raise --memory, which the heap grows with, or set FRESHET_OPTS=-Xmx4g.",
                  e))
          .code();
    } catch (RuntimeException | LinkageError e) {
      return printer
          .failed(
              null,
              new FreshetException(
                  ErrorCode.INTERNAL,
                  "an unexpected error: " + e,
                  "Run again with --verbose, and report what it prints.",
                  e))
          .code();
    } finally {
      root.terminal().clearProgress();
    }
  }

  final Root root() {
    return root;
  }
}

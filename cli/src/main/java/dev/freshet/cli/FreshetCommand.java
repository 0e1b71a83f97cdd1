package dev.freshet.cli;

import static java.util.Objects.requireNonNull;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** What every command does around its work: no failure leaves without a code and a status. */
@Command(abbreviateSynopsis = true, sortOptions = false)
abstract class FreshetCommand implements Callable<Integer> {
  @ParentCommand private @Nullable Root root;

  abstract ExitStatus execute(Printer printer);

  @Override
  public final Integer call() {

    Printer printer = new Printer(root().terminal(), root().json, root().verbose);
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
      root().terminal().clearProgress();
    }
  }

  final Root root() {
    return requireNonNull(root);
  }
}

package dev.freshet.cli.print;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * Standard output and error, with a progress line that makes way for both. Thread-safe. Where
 * nobody is watching, progress is an occasional plain line.
 */
public final class Terminal {
  private static final long SECOND = 1_000_000_000L;
  private static final int BAR = 24;
  private static final int WIDTH = 79;
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n\t]]");

  private final OutputStream rows;
  private final PrintStream out;
  private final PrintStream err;
  private final boolean isInteractive;
  private final LongSupplier nanos;
  private long quietSince;
  private boolean barShown;

  public Terminal(OutputStream out, OutputStream err, boolean isInteractive, LongSupplier nanos) {
    this.rows = out;
    this.out = new PrintStream(out, false, UTF_8);
    this.err = new PrintStream(err, false, UTF_8);
    this.isInteractive = isInteractive;
    this.nanos = nanos;
    this.quietSince = nanos.getAsLong();
  }

  /** Standard output, unwrapped so that a failed write is not swallowed. */
  public OutputStream rows() {
    return rows;
  }

  public synchronized void print(String text) {
    write(out, inert(text));
  }

  public synchronized void print(JsonLine json) {
    write(out, json.toString());
  }

  /** Prints to standard error. */
  public synchronized void tell(String text) {
    write(err, inert(text));
  }

  /** Work begins. Short work shows no progress at all. */
  public synchronized void begin() {
    quietSince = nanos.getAsLong();
  }

  /** The share that is done is negative if unknown. */
  public synchronized void progress(String label, double done) {
    long quiet = nanos.getAsLong() - quietSince;
    String percent =
        done < 0 ? "" : String.format(Locale.ROOT, "%3d%% ", (int) (Math.min(1, done) * 100));
    if (isInteractive && quiet >= SECOND / 2) {
      String line = "[" + bar(done, quiet) + "] " + percent + inert(label).replace('\n', ' ');
      err.print("\r" + line.substring(0, Math.min(WIDTH, line.length())) + "\033[K");
      err.flush();
      barShown = true;
    } else if (!isInteractive && quiet >= 10 * SECOND) {
      tell(done < 0 ? label : "[" + bar(done, quiet) + "] " + percent + label);
      begin();
    }
  }

  public synchronized void clearProgress() {
    if (barShown) {
      err.print("\r\033[K");
      err.flush();
      barShown = false;
    }
  }

  private static String bar(double done, long elapsed) {
    if (done < 0) {
      int at = (int) (elapsed / (SECOND / 10) % (BAR - 2));
      return " ".repeat(at) + "===" + " ".repeat(BAR - 3 - at);
    }
    int filled = (int) (Math.min(1, done) * BAR);
    return "=".repeat(filled) + " ".repeat(BAR - filled);
  }

  private void write(PrintStream stream, String text) {
    clearProgress();
    stream.println(text);
    stream.flush();
  }

  /** Names and values from tables must not steer the terminal. */
  private static String inert(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> "\\\\x%02x".formatted((int) match.group().charAt(0)));
  }
}

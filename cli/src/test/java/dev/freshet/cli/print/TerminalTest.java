package dev.freshet.cli.print;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TerminalTest {
  private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
  private final AtomicLong millis = new AtomicLong();

  @Test
  void onlyLongWorkShowsABarAndItMakesWayForOutput() {
    Terminal terminal = terminal(true);
    terminal.progress("p: write", 0.1);
    millis.set(600);
    terminal.progress("p: write", 0.5);
    terminal.print("done");

    assertThat(screen.toString(UTF_8))
        .isEqualTo("\r[============            ]  50% p: write\033[K\r\033[Kdone\n");
  }

  @Test
  void aLogGetsAPlainLineEveryTenSeconds() {
    Terminal terminal = terminal(false);
    for (int second = 0; second < 25; second++) {
      millis.set(second * 1000L);
      terminal.progress("p: write", -1);
    }
    assertThat(screen.toString(UTF_8)).isEqualTo("p: write\np: write\n");
  }

  @Test
  void aValueCannotSteerTheTerminal() {
    terminal(true).tell("id=\033[2J");
    assertThat(screen.toString(UTF_8)).isEqualTo("id=\\x1b[2J\n");
  }

  private Terminal terminal(boolean isInteractive) {
    return new Terminal(screen, screen, isInteractive, () -> millis.get() * 1_000_000);
  }
}

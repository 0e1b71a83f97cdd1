package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs commands in this process. In a word, {@code @} stands for the working folder. */
record Shell(Path folder) {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Output(int status, String out, String err) {
    Output exits(int expected) {
      assertThat(status).as("%s%n%s", out, err).isEqualTo(expected);
      return this;
    }

    List<JsonNode> lines() throws IOException {
      List<JsonNode> lines = new ArrayList<>();
      for (String line : out.lines().toList()) {
        lines.add(JSON.readTree(line));
      }
      return lines;
    }

    JsonNode json() throws IOException {
      assertThat(out).hasLineCount(1);
      return lines().get(0);
    }
  }

  /** Splits the line at spaces, and adds the other words as they are. */
  Output run(String line, String... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    String[] args =
        Stream.concat(
                Stream.of(line.split(" ")).map(word -> word.replace("@", folder.toString())),
                Stream.of(words))
            .filter(word -> !word.isEmpty())
            .toArray(String[]::new);
    int status = Main.run(args, out, err, builder -> {});
    return new Output(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }
}

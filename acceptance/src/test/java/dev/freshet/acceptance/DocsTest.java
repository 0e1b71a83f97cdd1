package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.spi.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the manual to the product. */
class DocsTest {
  private static final Path ROOT = Processes.checkout();
  private static final String CODE_ROW = "(?m)^\\| `([A-Z_]+)` \\|";

  @ParameterizedTest
  @CsvSource({"USAGE, Mistakes", "FAILED, Problems", "RETRYABLE, Failures"})
  void eachErrorCodeIsListedUnderItsKind(ErrorCode.Kind kind, String heading) throws Exception {
    List<String> codes = new ArrayList<>();
    for (Field field : ErrorCode.class.getFields()) {
      if (field.get(null) instanceof ErrorCode code && code.kind() == kind) {
        codes.add(code.name());
      }
    }
    assertThat(found(CODE_ROW, errorsSection(heading))).containsExactlyInAnyOrderElementsOf(codes);
  }

  @Test
  void eachWarningCodeIsListed() throws IOException {
    Set<String> codes = new TreeSet<>();
    List<Path> sources = new ArrayList<>(files("kernel/src/main/java", ".java"));
    sources.addAll(files("cli/src/main/java", ".java"));
    sources.addAll(files("dbt/src/main/java", ".java"));
    for (Path source : sources) {
      codes.addAll(found("new Warning\\(\\s*\"?([A-Z_]+)\"?,", Files.readString(source)));
    }
    assertThat(found(CODE_ROW, errorsSection("Warnings")))
        .containsExactlyInAnyOrderElementsOf(codes);
  }

  @Test
  void eachCommandAndOptionIsListed() throws IOException {
    String manual = Files.readString(ROOT.resolve("docs/commands.md"));
    List<String> commands = found("(?m)^  ([a-z]+)  ", help());

    assertThat(commands)
        .contains("run")
        .allSatisfy(
            command -> {
              assertThat(manual).contains("| `" + command);
              assertThat(found("(--[a-z0-9-]+)[= ]", help(command)))
                  .allSatisfy(option -> assertThat(manual).contains("`" + option));
            });
  }

  @Test
  void everyLinkLeadsToAFileAndTheReadmeListsEveryPage() throws IOException {
    Path readme = ROOT.resolve("README.md");
    List<Path> pages = files("docs", ".md");
    for (Path page :
        Stream.concat(Stream.of(readme, ROOT.resolve("CONTRIBUTING.md")), pages.stream())
            .toList()) {
      assertThat(
              found(
                  "]\\(([^):#]+)[)#]",
                  Files.readString(page).replaceAll("(?s)```.*?```|`[^`]*`", "")))
          .as("links of %s", page)
          .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
    }
    assertThat(Files.readString(readme))
        .contains(pages.stream().map(page -> "(" + ROOT.relativize(page) + ")").toList());
  }

  private static String help(String... command) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    String[] args = Stream.concat(Stream.of("help"), Stream.of(command)).toArray(String[]::new);
    assertThat(dev.freshet.cli.Main.run(args, out, out, builder -> {})).isZero();
    return out.toString(UTF_8);
  }

  private static String errorsSection(String heading) throws IOException {
    return Files.readString(ROOT.resolve("docs/errors.md"))
        .split("\n## " + heading, 2)[1]
        .split("\n## ", 2)[0];
  }

  private static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<Path> files(String folder, String ending) throws IOException {
    try (Stream<Path> paths = Files.walk(ROOT.resolve(folder))) {
      return paths.filter(path -> path.toString().endsWith(ending)).toList();
    }
  }
}

package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.freshet.acceptance.Processes.Result;
import dev.freshet.fixtures.TestTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses a fresh clone of the working tree as a new user would. */
@TestInstance(Lifecycle.PER_CLASS)
@Tag("slow")
class PackageTest {
  private static final String VERSION = "0.1.0-SNAPSHOT";

  private Path home;
  private Path clone;
  private Path demo;
  private Path repository;
  private Result firstStart;

  @BeforeAll
  void cloneAndRunTheDemo(@TempDir Path folder) throws Exception {
    home = Files.createDirectory(folder.resolve("a user's home"));
    Path origin = folder.resolve("origin.git");
    Processes.run(folder, "git", "init", "--bare", origin).succeeded();
    for (List<String> step :
        List.of(
            List.of("add", "--all"),
            List.of("commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot"))) {
      List<String> git =
          new ArrayList<>(
              List.of(
                  "git",
                  "--git-dir=" + origin,
                  "--work-tree=.",
                  "-c",
                  "user.name=test",
                  "-c",
                  "user.email=test@example.invalid"));
      git.addAll(step);
      Processes.run(Processes.checkout(), git.toArray()).succeeded();
    }
    Processes.run(home, "git", "clone", origin.toUri(), "freshet").succeeded();
    clone = home.resolve("freshet");
    demo = home.resolve("freshet-demo");
    repository = folder.resolve("repository");
    firstStart = freshet("demo", "--rows", 20_000).succeeded();
  }

  /** JUnit would warn about each link that leaves its folder. */
  @AfterAll
  void unlinkTheSharedRepository() throws IOException {
    if (Files.exists(repository)) {
      try (Stream<Path> paths = Files.walk(repository, 2)) {
        for (Path link : paths.filter(Files::isSymbolicLink).toList()) {
          Files.delete(link);
        }
      }
    }
  }

  @Test
  void theDemoShowsEachJob() {
    assertThat(firstStart.err()).startsWith("Building Freshet");
    assertThat(firstStart.out())
        .contains(
            "revenue: matches",
            "first load, 20,000 rows read",
            "2 inserted, 1 updated, 1 deleted",
            "_valid_from",
            "org_id=south",
            "ranking: matches")
        .containsPattern("007 +Ada +free +1\n +007 +Ada +pro +3\n +007 +Ada +free +4\n")
        .containsPattern("(?s)1 +ETH.*corrected.*1 +LINK");
  }

  @Test
  void onceBuiltItIsSilentAndLeavesTheCloneClean() throws Exception {
    Result run = freshet("run", "freshet-demo/transfers.yaml", "--json").succeeded();

    assertThat(run.err()).isEmpty();
    assertThat(run.out()).hasLineCount(1).contains("\"outcome\": \"up_to_date\"");
    assertThat(Processes.run(clone, "git", "status", "--porcelain").out()).isEmpty();
  }

  @Test
  void worksUnderCronThroughALinkWithNamesThatAreNotAscii() throws Exception {
    Files.createSymbolicLink(home.resolve("link"), clone.resolve("freshet"));
    Files.writeString(
        home.resolve("cron.sh"),
        """
        mkdir données && cd données
        printf 'id,ville\\n1,Zürich\\n' > été.csv
        echo '{name: p, source: {files: été.csv}, target: {delta: 表}, key: id}' > é.yaml
        ../link run é.yaml >/dev/null && ../link query 表 "select ville || '→' as v from t" --format csv
        status=$?; cd .. && rm -r données; exit $status
        """);
    ProcessBuilder cron = Processes.command(home, "sh", "cron.sh");
    cron.environment().keySet().retainAll(Set.of("PATH", "JAVA_HOME"));

    assertThat(Processes.run(cron).succeeded().out()).isEqualTo("v\nZürich→\n");
  }

  @Test
  void followingStopsCleanlyOnSigterm() throws Exception {
    Path spill = Files.createDirectory(home.resolve("spill"));
    Process process =
        Processes.command(
                demo,
                clone.resolve("freshet"),
                "run",
                "transfers.yaml",
                "--every",
                "50ms",
                "--json",
                "--temp-dir",
                spill)
            .start();
    try (BufferedReader out = process.inputReader()) {
      assertThat(List.of(out.readLine(), out.readLine()))
          .allMatch(line -> line.contains("up_to_date"));
      assertThat(process.info().command().orElseThrow()).endsWith("/java");

      process.toHandle().destroy();

      assertThat(out.lines()).noneMatch(line -> line.contains("failed"));
      assertThat(process.waitFor()).isZero();
      assertThat(spill).isEmptyDirectory();
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void anOutsideProjectRunsTheReadmeExampleBesideNewerLibraries() throws Exception {
    Path project = home.resolve("host");
    Files.writeString(
        Files.createDirectories(project.resolve("src/main/java")).resolve("Example.java"),
        readme("java"));
    try (InputStream pom = PackageTest.class.getResourceAsStream("host-pom.xml")) {
      Files.writeString(
          project.resolve("pom.xml"),
          new String(pom.readAllBytes(), UTF_8)
              .replace("<!-- README -->", readme("xml"))
              .replace("@version@", VERSION));
    }
    maven(project, "compile");
    String libraries = Files.readString(project.resolve("target/classpath"));
    assertThat(libraries)
        .contains("jackson-databind-2.23", "slf4j-api-2.0.20")
        .doesNotContain("log4j", "awssdk", "/org/junit/", "/spark/", "unitycatalog");

    List<String> outputs = new ArrayList<>();
    for (Path java : List.of(newestJava(), Path.of(System.getProperty("java.home")))) {
      outputs.add(
          Processes.run(
                  demo,
                  java.resolve("bin/java"),
                  "-cp",
                  project.resolve("target/classes") + ":" + libraries,
                  "Example")
              .succeeded()
              .out());
    }

    int rows =
        TestTable.at(demo.resolve("lake/transfers"))
            .query("select 1 from t where amount_usd >= 40000")
            .size();
    assertThat(rows).isPositive();
    assertThat(outputs)
        .containsExactly(
            "COMMITTED: " + rows + " rows inserted\n", "UP_TO_DATE: 0 rows inserted\n");
  }

  @Test
  void theExamplePluginBuildsAgainstTheInstalledArtifactsAndRuns() throws Exception {
    Path plugin = clone.resolve("examples/soft-delete");
    maven(plugin, "-Pchecks", "package");
    TestTable source =
        TestTable.create(home.resolve("users"), "id int, name varchar")
            .append("(1, 'a'), (2, 'b')");
    Files.writeString(
        home.resolve("soft.yaml"),
        "{name: soft, source: {delta: users}, target: {delta: kept}, strategy: soft-delete, key: id}");

    assertThat(freshet("run", "soft.yaml").err()).contains("unknown strategy 'soft-delete'");
    freshet("run", "soft.yaml", "--plugins", plugin.resolve("target")).succeeded();
    source.delete("id = 2");
    freshet("run", "soft.yaml", "--plugins", plugin.resolve("target")).succeeded();

    assertThat(TestTable.at(home.resolve("kept")).rows("id, name, _deleted_at is not null"))
        .containsExactly("1|a|false", "2|b|true");
  }

  @Test
  void theArchiveNeedsOnlyAJavaRuntime() throws Exception {
    Path archive = packaged("cli", "freshet-" + VERSION + ".tar.gz");
    Processes.run(home, "tar", "xzf", archive).succeeded();
    Path unpacked = home.resolve("freshet-" + VERSION);
    ProcessBuilder verify =
        Processes.command(demo, unpacked.resolve("bin/freshet"), "verify", "transfers.yaml");
    verify.environment().put("JAVA_HOME", newestJava().toString());
    verify.environment().put("FRESHET_OPTS", "--limit-modules java.se,jdk.unsupported");
    verify.environment().put("FRESHET_CACHE", home.resolve("cache").toString());

    Result result = Processes.run(verify).succeeded();

    assertThat(result.out()).startsWith("transfers: matches");
    assertThat(result.err()).isEmpty();
    try (Stream<Path> prepared = Files.walk(home.resolve("cache"))) {
      assertThat(prepared)
          .as("the class-data archive")
          .anyMatch(file -> file.endsWith("classes.jsa"));
    }
    String complete =
        "source completion/freshet.bash; COMP_WORDS=(freshet run --ev); COMP_CWORD=2; COMP_LINE='freshet run --ev';"
            + " _complete_freshet; echo \"${COMPREPLY[@]}\"";
    assertThat(Processes.run(unpacked, "bash", "-c", complete).out()).isEqualTo("--every\n");
  }

  @Test
  void aRunTakesItsLibrariesFromTheClassArchive() throws Exception {
    Path own = Files.createDirectories(home.resolve("archived"));
    Processes.run(own, "tar", "xzf", packaged("cli", "freshet-" + VERSION + ".tar.gz")).succeeded();
    ProcessBuilder run =
        Processes.command(
            demo, own.resolve("freshet-" + VERSION + "/bin/freshet"), "run", "transfers.yaml");
    run.environment().put("JAVA_HOME", newestJava().toString());
    run.environment().put("FRESHET_OPTS", "-Xlog:class+load:stderr");
    run.environment().put("FRESHET_CACHE", home.resolve("cache").toString());

    assertThat(Processes.run(run).succeeded().err().lines())
        .filteredOn(line -> line.matches(".* (picocli|org.duckdb)\\.[\\w$.]+ source: .*"))
        .isNotEmpty()
        .allMatch(line -> line.endsWith("shared objects file"));
  }

  @ParameterizedTest
  @CsvSource({
    "spi, dev.freshet.spi",
    "kernel, dev.freshet",
    "strategies, dev.freshet.strategies",
    "fixtures, dev.freshet.fixtures"
  })
  void eachLibraryHasAModuleNameSourcesAndJavadoc(String module, String name) throws IOException {
    String stem = "freshet-" + module + "-" + VERSION;
    Path javadoc = packaged("kernel", "freshet-kernel-" + VERSION + "-javadoc.jar");
    Path target = javadoc.getParent().getParent().resolveSibling(module).resolve("target");

    try (JarFile jar = new JarFile(target.resolve(stem + ".jar").toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
          .isEqualTo(name);
    }
    assertThat(target.resolve(stem + "-sources.jar")).isNotEmptyFile();
    assertThat(target.resolve(stem + "-javadoc.jar")).isNotEmptyFile();
  }

  private Result freshet(Object... arguments) throws Exception {
    return Processes.run(
        home, Stream.concat(Stream.of(clone.resolve("freshet")), Stream.of(arguments)).toArray());
  }

  private String readme(String language) throws IOException {
    return Files.readString(clone.resolve("README.md"))
        .split("```" + language + "\n", 2)[1]
        .split("```", 2)[0];
  }

  /** Installs the clone first, into a repository that shares all but Freshet with the user's. */
  private void maven(Path project, String... arguments) throws Exception {
    String local = "-Dmaven.repo.local=" + repository;
    if (!Files.exists(repository)) {
      Path shared =
          Path.of(
              System.getProperty(
                  "localRepository", System.getProperty("user.home") + "/.m2/repository"));
      linkAllBut("dev", shared, repository);
      linkAllBut("freshet", shared.resolve("dev"), repository.resolve("dev"));
      Processes.run(
              clone,
              "mvn",
              "-B",
              "-q",
              local,
              "-Dquick",
              "-Dmaven.test.skip",
              "-pl",
              "bom,strategies",
              "-am",
              "install")
          .succeeded();
    }
    ProcessBuilder build = Processes.command(project, "mvn", "-B", "-q", local);
    build.command(Stream.concat(build.command().stream(), Stream.of(arguments)).toList());
    build.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    Processes.run(build).succeeded();
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    if (Files.isDirectory(from)) {
      try (Stream<Path> entries = Files.list(from)) {
        for (Path entry : entries.filter(found -> !found.endsWith(name)).toList()) {
          Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
        }
      }
    }
  }

  private static Path packaged(String module, String name) {
    Path file = Processes.checkout().resolve(module).resolve("target").resolve(name);
    assumeTrue(Files.exists(file), "only a full build packages " + name);
    return file;
  }

  /** The newest of the JDKs that are installed beside this one. */
  private static Path newestJava() throws IOException {
    Path newest = Path.of(System.getProperty("java.home"));
    int feature = Runtime.version().feature();
    try (Stream<Path> siblings = Files.list(newest.getParent())) {
      for (Path java :
          siblings.filter(folder -> Files.exists(folder.resolve("release"))).toList()) {
        Matcher version =
            Pattern.compile("JAVA_VERSION=\"([0-9]+)")
                .matcher(Files.readString(java.resolve("release")));
        if (version.find() && Integer.parseInt(version.group(1)) > feature) {
          feature = Integer.parseInt(version.group(1));
          newest = java;
        }
      }
    }
    return newest;
  }
}

package dev.freshet.internal.input.extract.command;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.freshet.Interval;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.input.extract.files.FileExtract;
import dev.freshet.internal.input.extract.files.Globs;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.input.extract.spec.Secrets;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a program that hands over its rows as files. */
public final class Commands {
  private static final Logger LOG = LoggerFactory.getLogger(Commands.class);

  /** Escapes all but ASCII, which alone passes through the environment under every locale. */
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private static final int TAIL_BYTES = 16_384;
  private static final int TAIL_LINES = 10;

  private Commands() {}

  /** The files that the program left. */
  public static FileExtract run(Storage disk, FetchRequest request, Origin.Command command) {
    String out = request.session().newFolder();
    List<FileInfo> files;
    try {
      execute(request, command, out);
      // The exit status vouches for an empty file, which is what a writer of no rows leaves.
      files =
          disk.walk(out).stream()
              .filter(file -> file.size() > 0)
              .filter(file -> !Globs.isHidden(file.location().substring(out.length() + 1)))
              .sorted(Comparator.comparing(FileInfo::location))
              .toList();
    } catch (IOException e) {
      throw ExtractErrors.unreadable("the output of " + command, e);
    }
    return new FileExtract(
        disk, files, file -> "$FRESHET_OUT" + file.location().substring(out.length()));
  }

  private static void execute(FetchRequest request, Origin.Command command, String out)
      throws IOException {
    Path log = Locations.toPath(request.session().newFolder() + "/output");
    ProcessBuilder builder =
        new ProcessBuilder(command.words())
            .directory(Locations.toPath(command.folder()).toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    setVariables(builder.environment(), out, request);
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw ExtractErrors.misuse(
          command + " cannot be started: " + e.getMessage(),
          "No shell is used, so give the program and each argument as separate items. A program in the pipeline's folder needs './'.");
    }
    long millis = request.spec().timeoutMillis();
    boolean ended = await(process, millis);
    String said = tail(log, Secrets.of(command.words(), builder.environment()));
    if (!ended) {
      throw ExtractErrors.failed(
          "%s was stopped, as it had not ended after %s s.%s"
              .formatted(command, millis / 1000.0, said),
          "If it needs longer, raise 'timeout'.",
          null);
    }
    if (process.exitValue() != 0) {
      throw ExtractErrors.failed(
          command + " exited with status " + process.exitValue() + "." + said,
          "Its files were ignored. Run again when it can succeed.",
          null);
    }
    LOG.debug("{} ended.{}", command, said);
  }

  private static void setVariables(
      Map<String, String> environment, String out, FetchRequest request) throws IOException {
    environment
        .keySet()
        .removeAll(Set.of("FRESHET_FROM", "FRESHET_UNTIL", "FRESHET_SCOPE", "FRESHET_SINCE"));
    request
        .spec()
        .get(ExtractSpec.Setting.SINCE)
        .ifPresent(since -> environment.put("FRESHET_SINCE", since));
    environment.put("FRESHET_OUT", out);
    if (request.interval().isPresent()) {
      Interval interval = request.interval().get();
      DateTimeFormatter iso = DateTimeFormatter.ISO_OFFSET_DATE_TIME.withZone(request.zone());
      environment.put("FRESHET_FROM", iso.format(interval.from()));
      environment.put("FRESHET_UNTIL", iso.format(interval.until()));
      environment.put("FRESHET_SCOPE", JSON.writeValueAsString(interval.scope()));
    }
  }

  private static boolean await(Process process, long millis) throws IOException {
    try {
      process.getOutputStream().close();
      return process.waitFor(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.interrupted();
    } finally {
      if (process.isAlive()) {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  private static String tail(Path log, Secrets secrets) throws IOException {
    long skipped = Math.max(0, Files.size(log) - TAIL_BYTES);
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(skipped);
      // A line that is cut could hold part of a secret.
      List<String> lines =
          secrets
              .hide(new String(in.readNBytes(TAIL_BYTES), StandardCharsets.UTF_8))
              .lines()
              .skip(skipped > 0 ? 1 : 0)
              .filter(line -> !line.isBlank())
              .map(line -> line.replaceAll("\\p{Cc}", " "))
              .toList();
      return lines.isEmpty()
          ? ""
          : "\nIts last output:\n  "
              + String.join(
                  "\n  ", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
    }
  }
}

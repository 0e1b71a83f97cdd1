package dev.freshet.internal.input.extract.files;

import com.github.luben.zstd.ZstdInputStream;
import dev.freshet.Extract;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.PathLiteral;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.TextFiles;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.LineNumberReader;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * One file of an extract, on a local disk.
 *
 * @param name what messages call it
 * @param from the offset of the line at which its text is read, up to the offset {@code to}
 */
record ExtractFile(String name, String path, long from, long to) {
  private static final int HEAD = 512;
  private static final int BUFFER = 1 << 16;
  private static final Pattern EXTENSION =
      Pattern.compile("(?is).*\\.(parquet|csv|tsv|jsonl|ndjson|json)(\\.(gz|gzip|zst|zstd))?");
  private static final Map<Pattern, String> FOREIGN =
      Map.of(
          Pattern.compile("PK\3\4"), "a zip archive or a workbook",
          Pattern.compile("\u00d0\u00cf\u0011\u00e0"), "an Excel workbook",
          Pattern.compile("\u00fd7zXZ"), "compressed with xz",
          Pattern.compile("BZh91AY"), "compressed with bzip2",
          Pattern.compile("ARROW1\0"), "an Arrow file",
          Pattern.compile("Obj\1"), "an Avro file",
          Pattern.compile("(?s)PARE.{3}\0"), "encrypted Parquet",
          Pattern.compile("%PDF-"), "a PDF document");

  ExtractFile(String name, String path) {
    this(name, path, 0, Long.MAX_VALUE);
  }

  ExtractFile between(long start, long end) {
    return new ExtractFile(name, path, start, end);
  }

  long size() {
    try {
      return Files.size(Locations.toPath(path));
    } catch (IOException e) {
      throw ExtractErrors.unreadable(name, e);
    }
  }

  /** The offset of the next line. It is the file's end unless the text is UTF-8. */
  long lineStartAfter(long offset, ExtractSpec spec) {
    if (!encoding(spec).equals(StandardCharsets.UTF_8)
        || head().matches("(?s)[\\x00\\xfe\\xff].*")) {
      return size();
    }
    try (InputStream in = new BufferedInputStream(open())) {
      in.skipNBytes(offset);
      long next = offset;
      for (int c = in.read(); c >= 0; c = c == '\n' ? -1 : in.read()) {
        next++;
      }
      return next;
    } catch (IOException e) {
      throw ExtractErrors.unreadable(name, e);
    }
  }

  /** The first bytes, one to a character. */
  String head() {
    try (InputStream in = open()) {
      return new String(in.readNBytes(HEAD), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw ExtractErrors.unreadable(name, e);
    }
  }

  private InputStream open() throws IOException {
    return Files.newInputStream(Locations.toPath(path));
  }

  /** Unpacks here, since DuckDB takes a compressed stream that is cut for a shorter file. */
  ExtractFile unpacked(Session session) {
    String head = head();
    // So few bytes are no stream and no row, but all that is left of a compressed file.
    if (head.length() < 4 && name.matches("(?is).*\\.(gz|gzip|zst|zstd)")) {
      throw ExtractErrors.invalid(
          name + " is cut: it has " + head.length() + " bytes.", "Deliver the file again.");
    }
    boolean gzip = head.startsWith("\u001f\u008b");
    if (!gzip && !head.startsWith("(\u00b5/\u00fd")) {
      return this;
    }
    ExtractFile plain = new ExtractFile(name, session.newFolder() + "/unpacked");
    try (InputStream packed = open();
        InputStream in = gzip ? new GZIPInputStream(packed, BUFFER) : new ZstdInputStream(packed);
        OutputStream out = Files.newOutputStream(Locations.toPath(plain.path))) {
      byte[] buffer = new byte[BUFFER];
      for (int size = in.read(buffer); size >= 0; size = in.read(buffer)) {
        if (Thread.currentThread().isInterrupted()) {
          throw Failures.interrupted();
        }
        out.write(buffer, 0, size);
      }
    } catch (EOFException | java.util.zip.ZipException | com.github.luben.zstd.ZstdIOException e) {
      throw ExtractErrors.invalid(
          name
              + " is cut or damaged: its "
              + (gzip ? "gzip" : "zstd")
              + " stream cannot be read to the end.",
          "Deliver the file again.");
    } catch (IOException e) {
      throw ExtractErrors.unreadable(name, e);
    }
    return plain;
  }

  Extract.Format format() {
    String head = head();
    FOREIGN.forEach(
        (magic, kind) -> {
          if (magic.matcher(head).lookingAt()) {
            throw ExtractErrors.invalid(
                name + " is " + kind + ".",
                "Deliver Parquet, CSV or JSON Lines, plain or compressed with gzip or zstd.");
          }
        });
    Matcher named = EXTENSION.matcher(name);
    String extension = named.matches() ? named.group(1).toLowerCase(Locale.ROOT) : "";
    if (extension.equals("parquet") || head.startsWith("PAR1\u0015")) {
      return Extract.Format.PARQUET;
    }
    boolean json =
        extension.isEmpty()
            ? head.matches("(?s)[\\s\\x00\\x80-\\xff\\[]*\\{.*")
            : extension.contains("json");
    return json ? Extract.Format.JSONL : Extract.Format.CSV;
  }

  /** The text. ASCII in UTF-16 or UTF-32 is valid UTF-8 too, and shows only by its NULs. */
  BufferedReader text(ExtractSpec spec) throws IOException {
    BufferedReader text = TextFiles.open(Locations.toPath(path), from, to, encoding(spec));
    try {
      text.mark(2);
      int first = text.read();
      if (from == 0 && (first == 0 || text.read() == 0)) {
        throw ExtractErrors.invalid(
            name
                + " starts with NUL characters, as UTF-16 or UTF-32 without a byte-order mark does.",
            "Save the file as UTF-8, or set 'encoding', for example to UTF-16LE.");
      }
      text.reset();
      return text;
    } catch (IOException | FreshetException e) {
      text.close();
      throw e;
    }
  }

  /** Explains a failure to read the {@link #text}. */
  FreshetException unreadable(ExtractSpec spec, IOException failure) {
    try {
      return failure instanceof CharacterCodingException
          ? ExtractErrors.invalid(
              at(TextFiles.badLine(Locations.toPath(path), encoding(spec)))
                  + " is not valid "
                  + encoding(spec)
                  + ".",
              "Save the file as UTF-8, or set 'encoding', for example to windows-1252, or to UTF-16LE for UTF-16 without a byte-order mark. If this is its end, the file is cut.")
          : ExtractErrors.unreadable(name, failure);
    } catch (IOException e) {
      return ExtractErrors.unreadable(name, e);
    }
  }

  private static Charset encoding(ExtractSpec spec) {
    return Charset.forName(spec.get(Setting.ENCODING).orElse("UTF-8"));
  }

  /** Names a line of the {@link #text}. The lines before it are counted only now. */
  String at(long line) {
    if (from == 0) {
      return name + ", line " + line;
    }
    try (LineNumberReader before =
        new LineNumberReader(
            TextFiles.open(Locations.toPath(path), 0, from, StandardCharsets.ISO_8859_1))) {
      before.transferTo(Writer.nullWriter());
      return name + ", line " + (before.getLineNumber() + line);
    } catch (IOException e) {
      return name;
    }
  }

  /** A SQL list of the paths. */
  static String list(List<ExtractFile> files) {
    return "[" + Sql.each(files, file -> PathLiteral.of(file.path)) + "]";
  }
}

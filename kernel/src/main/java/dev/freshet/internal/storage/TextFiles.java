package dev.freshet.internal.storage;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.nio.channels.Channels;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Turns a local file's bytes into text. A byte-order mark overrides the given encoding. */
public final class TextFiles {
  private static final ByteOrderMark[] MARKS = {
    ByteOrderMark.UTF_8,
    ByteOrderMark.UTF_16LE,
    ByteOrderMark.UTF_16BE,
    ByteOrderMark.UTF_32LE,
    ByteOrderMark.UTF_32BE
  };

  private TextFiles() {}

  /** The text, whose reader throws a {@link CharacterCodingException} at a byte that is none. */
  public static BufferedReader open(Path file, Charset encoding) throws IOException {
    return open(file, 0, Long.MAX_VALUE, encoding);
  }

  /** The same for the bytes between two offsets. Only the file's start can have a mark. */
  public static BufferedReader open(Path file, long from, long to, Charset encoding)
      throws IOException {
    return open(file, from, to, encoding, CodingErrorAction.REPORT);
  }

  /** The line on which such a reader fails. */
  public static long badLine(Path file, Charset encoding) throws IOException {
    try (LineNumberReader in =
        new LineNumberReader(open(file, 0, Long.MAX_VALUE, encoding, CodingErrorAction.REPLACE))) {
      int c = in.read();
      while (c >= 0 && c != 0xfffd) {
        c = in.read();
      }
      return in.getLineNumber() + 1L;
    }
  }

  private static BufferedReader open(
      Path file, long from, long to, Charset encoding, CodingErrorAction onBadByte)
      throws IOException {
    InputStream in =
        BoundedInputStream.builder()
            .setInputStream(Channels.newInputStream(Files.newByteChannel(file).position(from)))
            .setMaxCount(to - from)
            .get();
    Charset charset = encoding;
    if (from == 0) {
      BOMInputStream marked =
          BOMInputStream.builder().setInputStream(in).setByteOrderMarks(MARKS).get();
      charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : encoding;
      in = marked;
    }
    return new BufferedReader(
        new InputStreamReader(
            in, charset.newDecoder().onMalformedInput(onBadByte).onUnmappableCharacter(onBadByte)));
  }
}

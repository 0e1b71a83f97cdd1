package dev.freshet.internal.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;

/** The text of a pipeline file, in any encoding that YAML allows. */
final class FileText {
  static final int MOST_BYTES = 1 << 20;

  private FileText() {}

  static String read(Path file, String label) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MOST_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "there is no pipeline file or folder at " + label + ".",
          "Check the path. 'freshet demo' writes some pipeline files to start from.",
          e);
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          label
              + " cannot be read: "
              + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage())
              + ".",
          "Give the path of a readable YAML file.",
          e);
    }
    if (bytes.length > MOST_BYTES) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          label + " is larger than 1 MiB, the limit for a pipeline file.",
          "Check that it is a pipeline file, and move long lists of values into a lookup.");
    }
    String text = decode(bytes, label);
    return (text.startsWith("\uFEFF") ? text.substring(1) : text)
        .replace("\r\n", "\n")
        .replace('\r', '\n');
  }

  static int lineAt(String text, int offset) {
    return 1 + (int) text.chars().limit(offset).filter(c -> c == '\n').count();
  }

  private static String decode(byte[] bytes, String label) {
    Charset charset = charsetOf(bytes);
    CharBuffer text = CharBuffer.allocate(bytes.length);
    boolean failed = charset.newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError();
    String decoded = text.flip().toString();
    if (failed) {
      throw new FreshetException(
          ErrorCode.INVALID_PIPELINE,
          label
              + " line "
              + lineAt(decoded, decoded.length())
              + " is not valid "
              + charset
              + " text.",
          "Save the file with the UTF-8 encoding.");
    }
    return decoded;
  }

  /** YAML 1.2, section 5.2: a byte-order mark, or the zeros around a first ASCII character. */
  private static Charset charsetOf(byte[] bytes) {
    String head = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
    if (head.matches("0000feff|000000..")) {
      return Charset.forName("UTF-32BE");
    }
    if (head.matches("fffe0000|..000000")) {
      return Charset.forName("UTF-32LE");
    }
    if (head.matches("(feff|00).*")) {
      return StandardCharsets.UTF_16BE;
    }
    return head.matches("(fffe|..00).*") ? StandardCharsets.UTF_16LE : UTF_8;
  }
}

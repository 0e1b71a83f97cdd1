package dev.freshet.spark;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A value in Java's serial form, so that it does not matter which serializer Spark is set to. */
final class Sealed implements Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[] bytes;
  private transient @Nullable Serializable opened;

  Sealed(Serializable value) {
    this.bytes = seal(value);
  }

  /** The value, read once for each process. */
  synchronized Serializable value() {
    if (opened == null) {
      opened = open(bytes);
    }
    return opened;
  }

  static byte[] seal(Serializable value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.NOT_DISTRIBUTABLE,
          "a part of the pipeline cannot be sent to tasks: " + e + ".",
          "Make it serializable, or run the pipeline with Freshet.open().",
          e);
    }
    return bytes.toByteArray();
  }

  static Serializable open(byte[] bytes) {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes)) {
          @Override
          protected Class<?> resolveClass(ObjectStreamClass type)
              throws IOException, ClassNotFoundException {
            try {
              return Class.forName(
                  type.getName(), false, Thread.currentThread().getContextClassLoader());
            } catch (ClassNotFoundException e) {
              return super.resolveClass(type);
            }
          }
        }) {
      return (Serializable) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new FreshetException(
          ErrorCode.NOT_DISTRIBUTABLE,
          "a task cannot read what it was sent: " + e + ".",
          "Give the executors the driver's jars, with --jars.",
          e);
    }
  }
}

package dev.freshet.bench.peers;

import dev.freshet.bench.files.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** An S3 server that checks signatures, in a process of its own, on loopback. */
public final class S3Proxy implements AutoCloseable {
  public static final String ACCESS_KEY = "test-access";
  public static final String SECRET_KEY = "test-secret";

  private static final String TAG = "user.content-md5";
  private static final String PROPERTIES =
      """
      s3proxy.endpoint=http://127.0.0.1:%d
      s3proxy.authorization=aws-v4
      s3proxy.identity=%s
      s3proxy.credential=%s
      jclouds.identity=none
      jclouds.credential=none
      %s
      """;

  private final Process process;
  private final Path folder;
  private final int port;

  private S3Proxy(Process process, Path folder, int port) {
    this.process = process;
    this.folder = folder;
    this.port = port;
  }

  public static S3Proxy inMemory() {
    return start("jclouds.provider=transient");
  }

  /** Serves each folder in this one as a bucket. */
  public static S3Proxy over(Path buckets) {
    return start("jclouds.provider=filesystem-nio2\njclouds.filesystem.basedir=" + buckets);
  }

  /** Gives the files that were put there behind the server's back the tag that it lists. */
  public static void adopt(Path bucket) {
    for (Path file : Trees.files(bucket)) {
      try {
        if (!Files.getFileAttributeView(file, UserDefinedFileAttributeView.class)
            .list()
            .contains(TAG)) {
          Files.setAttribute(file, "user:" + TAG, new byte[16]);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Storage settings that leave a client nothing to look up elsewhere. */
  public static Map<String, String> settings(int loopbackPort) {
    return Map.of(
        "s3.endpoint",
        "http://127.0.0.1:" + loopbackPort,
        "s3.region",
        "us-east-1",
        "s3.access_key",
        ACCESS_KEY,
        "s3.secret_key",
        SECRET_KEY);
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Trees.delete(folder);
  }

  private static S3Proxy start(String store) {
    Path folder = Trees.temporary("freshet-s3-");
    Path log = folder.resolve("log");
    try {
      int port = freePort();
      Path properties =
          Files.writeString(
              folder.resolve("properties"),
              PROPERTIES.formatted(port, ACCESS_KEY, SECRET_KEY, store));
      Process process =
          new ProcessBuilder(
                  Checkout.java(),
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UseSerialGC",
                  "-Daws.disableEc2Metadata=true",
                  "-jar",
                  Checkout.root().resolve("bench/target/s3proxy.jar").toString(),
                  "--properties",
                  properties.toString())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      S3Proxy server = new S3Proxy(process, folder, port);
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      if (!server.awaitListening()) {
        throw new PeerException("the S3 server did not start\n" + Files.readString(log));
      }
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private boolean awaitListening() throws IOException {
    for (int tries = 0; tries < 1200 && process.isAlive(); tries++) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return true;
      } catch (ConnectException notYet) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      }
    }
    return false;
  }
}

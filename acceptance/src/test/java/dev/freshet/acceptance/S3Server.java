package dev.freshet.acceptance;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/**
 * S3Proxy in a process of its own, on loopback, shared by all tests of a JVM. It checks signatures,
 * and its files are in memory. The build copies its jar to {@code target}.
 *
 * <p>With {@code -Dfreshet.s3.port}, the tests use the server at that loopback port instead, which
 * must accept the credentials below.
 */
final class S3Server {
  static final String ACCESS_KEY = "test-access";
  static final String SECRET_KEY = "test-secret";
  private static int port;

  private S3Server() {}

  static Map<String, String> settings() {
    return settings(port());
  }

  /** Settings that leave the client nothing to look up elsewhere. */
  static Map<String, String> settings(int loopbackPort) {
    System.setProperty("aws.disableEc2Metadata", "true");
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

  /** The URL of a new, empty bucket. */
  static String newBucket() {
    String name = "b" + UUID.randomUUID().toString().substring(0, 8);
    try (software.amazon.awssdk.services.s3.S3Client client =
        software.amazon.awssdk.services.s3.S3Client.builder()
            .endpointOverride(URI.create(settings().get("s3.endpoint")))
            .region(software.amazon.awssdk.regions.Region.US_EAST_1)
            .credentialsProvider(
                () ->
                    software.amazon.awssdk.auth.credentials.AwsBasicCredentials.create(
                        ACCESS_KEY, SECRET_KEY))
            .forcePathStyle(true)
            .build()) {
      client.createBucket(bucket -> bucket.bucket(name));
    }
    return "s3://" + name;
  }

  static synchronized int port() {
    if (port == 0) {
      try {
        port =
            Integer.getInteger("freshet.s3.port") != null
                ? Integer.getInteger("freshet.s3.port")
                : start();
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException("the S3 server did not start", e);
      }
    }
    return port;
  }

  private static int start() throws IOException, InterruptedException {
    int free;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      free = socket.getLocalPort();
    }
    Path jar = Path.of(System.getProperty("freshet.s3.jar", "target/s3proxy.jar"));
    Path properties =
        Files.writeString(
            jar.resolveSibling("s3proxy-" + free + ".properties"),
            """
        s3proxy.endpoint=http://127.0.0.1:%d
        s3proxy.authorization=aws-v4
        s3proxy.identity=%s
        s3proxy.credential=%s
        jclouds.provider=transient
        jclouds.identity=none
        jclouds.credential=none
        """
                .formatted(free, ACCESS_KEY, SECRET_KEY));
    Path log = jar.resolveSibling("s3proxy.log");
    Process server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Daws.disableEc2Metadata=true",
                "-jar",
                jar.toString(),
                "--properties",
                properties.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
    for (int tries = 0; tries < 1200 && server.isAlive(); tries++) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), free).close();
        return free;
      } catch (ConnectException notYet) {
        Thread.sleep(100);
      }
    }
    throw new IOException(Files.readString(log));
  }
}

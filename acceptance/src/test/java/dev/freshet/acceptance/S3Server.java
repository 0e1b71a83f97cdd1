package dev.freshet.acceptance;

import dev.freshet.bench.peers.S3Proxy;
import java.net.URI;
import java.util.Map;
import java.util.UUID;

/**
 * One S3 server, with its files in memory, for all tests of a JVM.
 *
 * <p>With {@code -Dfreshet.s3.port}, the tests use the server at that loopback port instead, which
 * must accept the credentials below.
 */
final class S3Server {
  static final String ACCESS_KEY = S3Proxy.ACCESS_KEY;
  static final String SECRET_KEY = S3Proxy.SECRET_KEY;
  private static int port;

  private S3Server() {}

  static Map<String, String> settings() {
    return settings(port());
  }

  /** Settings that leave the client nothing to look up elsewhere. */
  static Map<String, String> settings(int loopbackPort) {
    System.setProperty("aws.disableEc2Metadata", "true");
    return S3Proxy.settings(loopbackPort);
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
      Integer given = Integer.getInteger("freshet.s3.port");
      port = given != null ? given : S3Proxy.inMemory().port();
    }
    return port;
  }
}

package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;

class AwsLoginTest {
  private static final String SESSION = "arn:aws:iam::000000000000:user/test";

  /** The token is far from its end, so nothing is asked of the endpoint, which is closed. */
  @Test
  void theCommandLineHasWhatAProfileOfAwsLoginNeeds(@TempDir Path cache) throws Exception {
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(SESSION.getBytes(UTF_8));
    Files.writeString(
        cache.resolve(HexFormat.of().formatHex(digest) + ".json"),
        """
        {"accessToken": {"accessKeyId": "test-access", "secretAccessKey": "s", "sessionToken": "t",
                         "accountId": "000000000000", "expiresAt": "2999-01-01T00:00:00Z"},
         "clientId": "c", "dpopKey": "k", "refreshToken": "r", "tokenType": "t"}""");
    ProfileFile profiles =
        ProfileFile.builder()
            .type(ProfileFile.Type.CONFIGURATION)
            .content("[default]\nlogin_session = " + SESSION + "\nregion = us-east-1\n")
            .build();
    Map<String, String> settings =
        Map.of(
            "aws.loginCacheDirectory",
            cache.toString(),
            "aws.endpointUrl",
            "http://127.0.0.1:" + closedPort(),
            "aws.region",
            "us-east-1",
            "aws.disableEc2Metadata",
            "true");
    settings.forEach(System::setProperty);
    try (ProfileCredentialsProvider provider =
        ProfileCredentialsProvider.builder().profileFile(profiles).profileName("default").build()) {
      assertThat(provider.resolveCredentials().accessKeyId()).isEqualTo("test-access");
    } finally {
      settings.keySet().forEach(System::clearProperty);
    }
  }

  private static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}

package dev.freshet.internal.storage;

import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import javax.xml.stream.XMLStreamException;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Builds the S3 client from Freshet's settings and, for the rest, from AWS's standard ones. */
final class S3Clients {
  private static final int ATTEMPTS = 6;

  private S3Clients() {}

  static S3Client open(StorageSettings settings, Traffic.Meter meter) {
    boolean isAws =
        settings.endpoint().isEmpty()
            && System.getenv("AWS_ENDPOINT_URL_S3") == null
            && System.getenv("AWS_ENDPOINT_URL") == null;
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(http(settings))
            .region(settings.text("s3.region").map(Region::of).orElseGet(S3Clients::standardRegion))
            .crossRegionAccessEnabled(isAws)
            // Many compatible stores lack trailing checksums, so uploads carry Content-MD5 instead.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(
                s3 ->
                    s3.pathStyleAccessEnabled(settings.pathStyle().orElse(!isAws))
                        .chunkedEncodingEnabled(false)
                        .expectContinueEnabled(false))
            .overrideConfiguration(
                client ->
                    client
                        .retryStrategy(
                            AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .retryOnException(S3Clients::isOverlap)
                                // A listing that states no length, and was cut.
                                .retryOnExceptionOrCauseInstanceOf(XMLStreamException.class)
                                .build())
                        .addExecutionInterceptor(counting(meter))
                        .addExecutionInterceptor(headers(settings))
                        .addExecutionInterceptor(new DirectoryBuckets())
                        .addExecutionInterceptor(new WholeAnswers()));
    settings.endpoint().ifPresent(builder::endpointOverride);
    credentials(settings)
        .map(StaticCredentialsProvider::create)
        .ifPresent(builder::credentialsProvider);
    return builder.build();
  }

  private static UrlConnectionHttpClient.Builder http(StorageSettings settings) {
    UrlConnectionHttpClient.Builder http =
        UrlConnectionHttpClient.builder()
            .connectionTimeout(Duration.ofSeconds(5))
            .socketTimeout(Duration.ofSeconds(30));
    // To load the trusted certificates takes a short process long. Without TLS, none is trusted.
    return settings.endpoint().filter(uri -> "http".equals(uri.getScheme())).isPresent()
        ? http.tlsTrustManagersProvider(() -> new TrustManager[0])
        : http;
  }

  /** A conditional put that overlapped another. Sent again, it wins or loses for good. */
  private static boolean isOverlap(Throwable failure) {
    return failure instanceof S3Exception refusal && refusal.statusCode() == 409;
  }

  /** Any region will do as a last resort, because AWS redirects to the bucket's own. */
  private static Region standardRegion() {
    try {
      return new AwsRegionProviderChain(
              new SystemSettingsRegionProvider(), new AwsProfileRegionProvider())
          .getRegion();
    } catch (SdkClientException e) {
      return Region.US_EAST_1;
    }
  }

  private static Optional<AwsCredentials> credentials(StorageSettings settings) {
    return settings
        .text("s3.access_key")
        .map(
            key -> {
              String secret = settings.text("s3.secret_key").orElseThrow();
              Optional<String> token = settings.text("s3.session_token");
              return token.isPresent()
                  ? AwsSessionCredentials.create(key, secret, token.get())
                  : AwsBasicCredentials.create(key, secret);
            });
  }

  /** What a bucket's policy may ask of each request, or of each new object. */
  private static ExecutionInterceptor headers(StorageSettings settings) {
    Optional<String> key = settings.text("s3.kms_key");
    Optional<String> encryption =
        settings.text("s3.encryption").or(() -> key.map(any -> "aws:kms"));
    return new ExecutionInterceptor() {
      @Override
      public SdkHttpRequest modifyHttpRequest(
          Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
        SdkHttpRequest.Builder request = context.httpRequest().toBuilder();
        if (settings.paysForRequests()) {
          request.putHeader("x-amz-request-payer", "requester");
        }
        if (context.request() instanceof PutObjectRequest
            || context.request() instanceof CreateMultipartUploadRequest) {
          encryption.ifPresent(kind -> request.putHeader("x-amz-server-side-encryption", kind));
          key.ifPresent(id -> request.putHeader("x-amz-server-side-encryption-aws-kms-key-id", id));
        }
        return request.build();
      }
    };
  }

  private static ExecutionInterceptor counting(Traffic.Meter meter) {
    return new ExecutionInterceptor() {
      @Override
      public void beforeTransmission(
          Context.BeforeTransmission context, ExecutionAttributes attributes) {
        meter.requests.increment();
      }
    };
  }
}

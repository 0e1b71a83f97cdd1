package dev.freshet.internal.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpRequest;

/**
 * Fits requests to S3's directory buckets, which know no MD5 and list in no order, so that a
 * listing cannot start at a name.
 */
final class DirectoryBuckets implements ExecutionInterceptor {
  private static final String MD5 = "Content-MD5";

  @Override
  public SdkHttpRequest modifyHttpRequest(
      Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
    String bucket = context.request().getValueForField("Bucket", String.class).orElse("");
    // AWS keeps these endings for directory buckets and their access points.
    if (!bucket.endsWith("--x-s3") && !bucket.endsWith("--xa-s3")) {
      return context.httpRequest();
    }
    SdkHttpRequest.Builder request = context.httpRequest().toBuilder();
    if (request.firstMatchingHeader(MD5).isPresent()) {
      request.removeHeader(MD5);
      request.putHeader("x-amz-checksum-crc32", crc32(context.requestBody().orElseThrow()));
    }
    return request.removeQueryParameter("start-after").build();
  }

  private static String crc32(RequestBody body) {
    try (CheckedInputStream content =
        new CheckedInputStream(body.contentStreamProvider().newStream(), new CRC32())) {
      content.transferTo(OutputStream.nullOutputStream());
      int sum = (int) content.getChecksum().getValue();
      return Base64.getEncoder().encodeToString(ByteBuffer.allocate(4).putInt(sum).array());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

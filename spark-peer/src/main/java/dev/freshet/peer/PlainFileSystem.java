package dev.freshet.peer;

import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk without Hadoop's checksum files, and without the {@code chmod} and {@code ls}
 * processes that Hadoop starts for each file when it lacks its native library. They would make
 * Spark look slower than it is.
 */
public final class PlainFileSystem extends LocalFileSystem {
  public PlainFileSystem() {
    super(new WithoutPermissions());
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  private static final class WithoutPermissions extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus status = super.getFileStatus(path);
      return new FileStatus(
          status.getLen(),
          status.isDirectory(),
          1,
          status.getBlockSize(),
          status.getModificationTime(),
          status.getPath());
    }
  }
}

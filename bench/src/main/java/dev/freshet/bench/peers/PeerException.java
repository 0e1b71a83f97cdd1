package dev.freshet.bench.peers;

/** A peer refused a request or died. */
public final class PeerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  PeerException(String message) {
    super(message);
  }
}

package dev.freshet.internal.input.extract.files;

/** Ends a copy of text that has met something which the look at it did not. */
final class Unforeseen extends RuntimeException {
  private static final long serialVersionUID = 1;

  private Unforeseen() {
    super(null, null, false, false);
  }

  static void unless(boolean foreseen) {
    if (!foreseen) {
      throw new Unforeseen();
    }
  }
}

package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Request;
import java.util.List;

/** Checks that a pipeline suits a strategy. */
final class Requests {
  private Requests() {}

  static FreshetException invalid(Request request, String problem, String remedy) {
    return new FreshetException(
        ErrorCode.INVALID_PIPELINE,
        "pipeline '" + request.pipeline() + "' " + problem + ".",
        remedy);
  }

  static void requireKey(Request request, String user) {
    if (request.key().isEmpty()) {
      throw invalid(
          request,
          "has no key, which " + user + " needs",
          "Set 'key' to the output columns that identify a row.");
    }
  }

  static void refuseIntervals(Request request, String user) {
    if (request.origin() == Request.Origin.INTERVALS) {
      throw invalid(
          request,
          "has intervals, which do not work with " + user,
          "Use replace, merge, or insert-only with its default options.");
    }
  }

  static void refusePartial(Request request, String strategy) {
    if (request.origin() == Request.Origin.PARTIAL_EXTRACT) {
      throw invalid(
          request,
          "has a partial source, and " + strategy + " would delete the rows that it lacks",
          "Use merge, or remove 'partial'.");
    }
  }

  /** The output's columns and then the strategy's own. */
  static List<Column> outputAnd(Request request, List<Column> added) {
    for (Column column : added) {
      if (request.output().stream()
          .anyMatch(found -> found.name().equalsIgnoreCase(column.name()))) {
        throw invalid(
            request,
            "has an output column '" + column.name() + "', which its strategy adds itself",
            "Rename the column in the SQL, or leave it out with 'select * exclude (...)'.");
      }
    }
    return Relations.concat(request.output(), added);
  }

  /** What names a row in a message: its key, or without one all that is compared. */
  static List<Column> identity(Request request) {
    return request.key().isEmpty() ? request.compared() : request.key();
  }
}

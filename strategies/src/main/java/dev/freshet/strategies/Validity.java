package dev.freshet.strategies;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Guard;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;

/**
 * The half-open range in which a version was valid.
 *
 * @param type the type of the range's ends
 */
record Validity(Keyed keyed, ColumnType type) {
  static final String CURRENT = "_valid_to is null";

  List<Column> columns() {
    return List.of(new Column("_valid_from", type), new Column("_valid_to", type));
  }

  Contract contract(Feed feed) {
    return keyed
        .contract(feed, Requests.outputAnd(keyed.request(), columns()))
        .with(Trait.KEEPS_HISTORY);
  }

  /**
   * Drops the points that repeat the one before, and ends each of the others at the next.
   *
   * @param points a relation of the key, {@code _valid_from}, and {@code _fr_hash}, which is null
   *     where the key is deleted
   */
  String ranges(String points) {
    return Sql.of(
            """
        (select *, lead(_valid_from) over (partition by {key} order by _valid_from) as _valid_to
         from (select * from {points}
               qualify _fr_hash is distinct from lag(_fr_hash) over (partition by {key} order by _valid_from)))""")
        .with("key", Sql.names(keyed.key()))
        .with("points", points)
        .build();
  }

  /** Adds the rules that every history keeps. */
  Audit check(Audit audit, Stored target) {
    Sql offenders =
        Sql.of("select {key}, _valid_from, _valid_to from {versions} {breaking}")
            .with("key", Sql.names(keyed.key()))
            .with("versions", target.all());
    String next =
        "lead(_valid_from) over (partition by " + Sql.names(keyed.key()) + " order by _valid_from)";
    return audit
        .withRule(
            Guards.history(
                offenders
                    .with("breaking", "where _valid_from is null or _valid_to <= _valid_from")
                    .build(),
                "versions that do not begin before they end"))
        .withRule(
            Guards.history(
                offenders
                    .with(
                        "breaking",
                        "qualify "
                            + next
                            + " is not null and (_valid_to is null or _valid_to > "
                            + next
                            + ")")
                    .build(),
                "versions that overlap the next"));
  }

  /**
   * The rule that each stored version begins and ends at an event. A target that was taken over has
   * versions whose events the state never saw.
   */
  Guard explained(Load load, String stored, String events, Column date, String remedy) {
    String ends =
        "(select "
            + Sql.names(range())
            + ", unnest([_valid_from, _valid_to]) as _fr_at from "
            + stored
            + ")";
    String unexplained =
        Relations.lacking(
            Relations.where(ends, "_fr_at is not null"),
            "(select *, " + date.quoted() + " as _fr_at from " + events + ")",
            Relations.concat(keyed.key(), List.of(new Column("_fr_at", type))));
    return load.isRebuild()
        ? Guards.nothingErased(unexplained, range())
        : new Guard(
            ErrorCode.TARGET_CHANGED,
            "select " + Sql.names(range()) + " from " + unexplained,
            "versions that no recorded event accounts for",
            remedy);
  }

  /** Compares the target with the versions that a log's events call for. */
  Audit audit(Load whole, String versions) {
    String stored = whole.target().all();
    String wanted = whole.materialize(Relations.query(versions));
    return check(Audit.comparing(Relations.query(wanted), Relations.query(stored)), whole.target())
        .withRule(
            Guards.history(
                "select "
                    + Sql.names(range())
                    + " from "
                    + Relations.lacking(stored, wanted, range()),
                "versions whose validity differs from their events'"))
        .leavingUnchecked("The values of events that the source no longer has cannot be checked.");
  }

  private List<Column> range() {
    return Relations.concat(keyed.key(), columns());
  }
}

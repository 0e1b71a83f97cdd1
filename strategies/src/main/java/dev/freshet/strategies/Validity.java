package dev.freshet.strategies;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Feed;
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
}

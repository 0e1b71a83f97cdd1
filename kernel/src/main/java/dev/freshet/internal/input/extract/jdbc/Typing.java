package dev.freshet.internal.input.extract.jdbc;

import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/**
 * Gives a result's columns their types. The first release took each driver's word for them, and a
 * column that it has loaded keeps that type, so that its target goes on.
 *
 * @param inUtc whether the session's zone is UTC, and not the server's or an unknown one
 */
record Typing(FetchRequest request, Dialect dialect, boolean inUtc) {
  /** Leaves a MySQL session in its zone if the pipeline has its timestamps as wall times alone. */
  static Typing of(FetchRequest request, Dialect dialect, PreparedStatement statement)
      throws SQLException {
    ResultSetMetaData meta = dialect == Dialect.MYSQL ? statement.getMetaData() : null;
    boolean hasWallTimes = false;
    boolean hasInstants = false;
    for (int column = 1; meta != null && column <= meta.getColumnCount(); column++) {
      if (dialect.typeOf(meta, column) == Primitive.TIMESTAMP) {
        hasWallTimes |= isKnownAs(request, meta.getColumnLabel(column), Primitive.TIMESTAMP_NTZ);
        hasInstants |= isKnownAs(request, meta.getColumnLabel(column), Primitive.TIMESTAMP);
      }
    }
    return new Typing(request, dialect, hasInstants || !hasWallTimes);
  }

  ColumnType typeOf(ResultSetMetaData meta, int column) throws SQLException {
    ColumnType type = dialect.typeOf(meta, column);
    if (dialect == Dialect.MYSQL && type == Primitive.TIMESTAMP) {
      return inUtc ? type : Primitive.TIMESTAMP_NTZ;
    }
    ColumnType former = dialect.formerTypeOf(meta, column);
    return isKnownAs(request, meta.getColumnLabel(column), former) ? former : type;
  }

  private static boolean isKnownAs(FetchRequest request, String name, ColumnType type) {
    return Fields.find(request.declared(), name)
        .or(() -> Fields.find(request.firstLoad(), name))
        .filter(field -> field.type().equals(type.sql()))
        .isPresent();
  }
}

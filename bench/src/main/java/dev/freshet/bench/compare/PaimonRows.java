package dev.freshet.bench.compare;

import dev.freshet.spi.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Carries the enriched transfers between DuckDB and Paimon. None of it is timed. */
final class PaimonRows {
  private static final String PLAIN_VALUES =
      """
      select unique_key, block_month - date '1970-01-01', epoch_us(block_time), block_number, tx_hash,
        evt_index, sender, receiver, token, amount_raw, amount, amount_usd
      from (%s)""";
  private static final String EXPORTED =
      """
      create table exported (unique_key varchar, block_month int, block_time bigint,
        block_number bigint, tx_hash blob, evt_index int, sender blob, receiver blob, token varchar,
        amount_raw blob, amount double, amount_usd double)""";
  private static final String EXPORT =
      """
      copy (
        select * replace (
          date '1970-01-01' + block_month as block_month, make_timestamptz(block_time) as block_time)
        from exported
      ) to %s (format parquet)""";

  interface Sink {
    void accept(InternalRow row) throws Exception;
  }

  private PaimonRows() {}

  static Schema.Builder columns() {
    return Schema.newBuilder()
        .column("unique_key", DataTypes.STRING())
        .column("block_month", DataTypes.DATE())
        .column("block_time", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6))
        .column("block_number", DataTypes.BIGINT())
        .column("tx_hash", DataTypes.BYTES())
        .column("evt_index", DataTypes.INT())
        .column("sender", DataTypes.BYTES())
        .column("receiver", DataTypes.BYTES())
        .column("token", DataTypes.STRING())
        .column("amount_raw", DataTypes.BYTES())
        .column("amount", DataTypes.DOUBLE())
        .column("amount_usd", DataTypes.DOUBLE());
  }

  static void read(String query, Sink sink) throws Exception {
    try (Connection duckdb = connect();
        Statement statement = duckdb.createStatement();
        ResultSet rows = statement.executeQuery(PLAIN_VALUES.formatted(query))) {
      while (rows.next()) {
        sink.accept(
            GenericRow.of(
                BinaryString.fromString(rows.getString(1)),
                rows.getInt(2),
                Timestamp.fromMicros(rows.getLong(3)),
                rows.getLong(4),
                rows.getBytes(5),
                rows.getInt(6),
                rows.getBytes(7),
                rows.getBytes(8),
                BinaryString.fromString(rows.getString(9)),
                rows.getBytes(10),
                rows.getDouble(11),
                rows.getObject(12)));
      }
    }
  }

  /** Writes the rows as one Parquet file. */
  static void write(RecordReader<InternalRow> rows, String file) throws SQLException, IOException {
    try (DuckDBConnection duckdb = connect();
        Statement statement = duckdb.createStatement()) {
      statement.execute(EXPORTED);
      try (DuckDBAppender appender = duckdb.createAppender("exported")) {
        rows.forEachRemaining(row -> append(row, appender));
      }
      statement.execute(EXPORT.formatted(Sql.text(file)));
    }
  }

  private static void append(InternalRow row, DuckDBAppender appender) {
    try {
      appender
          .beginRow()
          .append(row.getString(0).toString())
          .append(row.getInt(1))
          .append(row.getTimestamp(2, 6).toMicros())
          .append(row.getLong(3))
          .append(row.getBinary(4))
          .append(row.getInt(5))
          .append(row.getBinary(6))
          .append(row.getBinary(7))
          .append(row.getString(8).toString())
          .append(row.getBinary(9))
          .append(row.getDouble(10))
          .append(row.isNullAt(11) ? null : Double.valueOf(row.getDouble(11)))
          .endRow();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static DuckDBConnection connect() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("jdbc_stream_results", "true");
    Connection duckdb = DriverManager.getConnection("jdbc:duckdb:", settings);
    try (Statement statement = duckdb.createStatement()) {
      statement.execute("set TimeZone = 'UTC'");
    }
    return (DuckDBConnection) duckdb;
  }
}

package dev.freshet.bench.workload;

import dev.freshet.spi.Sql;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * The transfers and their prices, as SQL. A row is a pure function of its number and its revision,
 * so a change can be written without reading the table. Row 0 opens the four newest months; older
 * history has negative numbers, and so the same change fits a table of any length.
 */
record Transfers(double scale, long seed) {
  static final int MONTHS = 4;
  static final int FILES_PER_MONTH = 8;
  static final String COLUMNS =
      """
      unique_key varchar, block_month date, block_time timestamptz, block_number bigint,
      tx_hash blob, evt_index int, sender blob, receiver blob, token varchar, amount_raw blob,
      amount double""";

  private static final LocalDate FIRST_MONTH = LocalDate.of(2024, 9, 1);

  /** A month's rows fill its first 28 days, which leaves room for inserts in the newest. */
  private static final int DAYS = 28;

  private static final LocalDateTime END =
      FIRST_MONTH.plusMonths(MONTHS - 1).plusDays(DAYS).atStartOfDay();
  private static final long MICROS_BETWEEN_INSERTS = 1_209_600;

  long rowsPerFile() {
    return Math.max(100, Math.round(250_000 * scale));
  }

  long rowsPerMonth() {
    return rowsPerFile() * FILES_PER_MONTH;
  }

  long rowsPerDay() {
    return rowsPerMonth() / DAYS;
  }

  /** The number of the first row that a change inserts. */
  long end() {
    return rowsPerMonth() * MONTHS;
  }

  LocalDate monthOf(long row) {
    return timeOf(row).toLocalDate().withDayOfMonth(1);
  }

  LocalDateTime timeOf(long row) {
    if (row >= end()) {
      return END.plus((row - end()) * MICROS_BETWEEN_INSERTS, ChronoUnit.MICROS);
    }
    return FIRST_MONTH
        .plusMonths(Math.floorDiv(row, rowsPerMonth()))
        .atStartOfDay()
        .plus(Math.floorMod(row, rowsPerMonth()) * microsBetweenRows(), ChronoUnit.MICROS);
  }

  /** The first revision of some rows of one month. */
  String range(long from, long count) {
    return rows(
        monthOf(from),
        "select range as n, 0 as revision from range(" + from + ", " + (from + count) + ")",
        "");
  }

  /**
   * Rows of one month, without their partition column.
   *
   * @param wanted a query with the columns {@code n} and {@code revision}
   * @param carried more of its columns to keep, each after a comma
   */
  String rows(LocalDate month, String wanted, String carried) {
    return Sql.of(
            """
            select md5('{seed}:' || n) as unique_key,
              make_timestamptz(micros) as block_time,
              micros // 3000000 as block_number,
              unhex(digest) as tx_hash,
              (('0x' || dice[1:6])::int % 301)::int as evt_index,
              unhex(sha1((('0x' || dice[7:13])::int % 1000000)::varchar)) as sender,
              unhex(sha1((('0x' || dice[14:20])::int % 1000000)::varchar)) as receiver,
              'token' || floor({tokens} * pow(('0x' || dice[21:26])::int / 16777216, 3))::int as token,
              unhex(repeat('0', 48) || units) as amount_raw,
              ('0x' || units)::ubigint / 1e15 as amount {carried}
            from (
              select *, sha256('{seed}:' || n) as digest, md5('dice{seed}:' || n) as dice,
                md5(concat('{seed}:', n, ':', revision))[1:16] as units,
                case when n < {end} then {month_micros} + (n - {month_row}) * {step}
                  else {end_micros} + (n - {end}) * {insert_step} end as micros
              from ({wanted}))""")
        .with("seed", String.valueOf(seed))
        .with("tokens", String.valueOf(tokens()))
        .with("carried", carried)
        .with("end", String.valueOf(end()))
        .with("month_micros", micros(month.atStartOfDay()))
        .with(
            "month_row", "(" + ChronoUnit.MONTHS.between(FIRST_MONTH, month) * rowsPerMonth() + ")")
        .with("step", String.valueOf(microsBetweenRows()))
        .with("end_micros", micros(END))
        .with("insert_step", String.valueOf(MICROS_BETWEEN_INSERTS))
        .with("wanted", wanted)
        .build();
  }

  /** A price for each token and hour of a month, in time order. */
  String prices(LocalDate month) {
    return Sql.of(
            """
            select 'token' || range % {tokens} as token,
              make_timestamptz({start} + range // {tokens} * 3600000000) as hour,
              ('0x' || md5(concat('{seed}:', {start}, ':', range))[1:6])::int / 1000 as price
            from range({count})""")
        .with("tokens", String.valueOf(tokens()))
        .with("start", micros(month.atStartOfDay()))
        .with("seed", String.valueOf(seed))
        .with("count", String.valueOf(tokens() * 24 * month.lengthOfMonth()))
        .build();
  }

  private int tokens() {
    return (int) Math.max(5, Math.min(500, 5000 * scale));
  }

  private long microsBetweenRows() {
    return TimeUnit.DAYS.toMicros(DAYS) / rowsPerMonth();
  }

  private static String micros(LocalDateTime time) {
    return String.valueOf(time.toEpochSecond(ZoneOffset.UTC) * 1_000_000);
  }
}

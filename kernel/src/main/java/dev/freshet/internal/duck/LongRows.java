package dev.freshet.internal.duck;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;

/** Lets SQL read rows of numbers where they lie on the heap. */
final class LongRows implements DuckDBTableFunction<LongRows.Source, Iterator<long[]>, Void> {
  static final String FUNCTION = "_fr_longs";

  record Source(List<String> columns, long count, Iterable<long[]> rows) {}

  private final Map<Long, Source> sources = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();

  void register(Connection connection) throws SQLException {
    try (DuckDBTableFunctionBuilder builder = DuckDBFunctions.tableFunction()) {
      builder.withName(FUNCTION).withParameter(Long.class).withFunction(this).register(connection);
    }
  }

  long add(Source source) {
    long id = ids.incrementAndGet();
    sources.put(id, source);
    return id;
  }

  void remove(long id) {
    sources.remove(id);
  }

  @Override
  public Source bind(DuckDBTableFunctionBindInfo info) {
    Source source = Objects.requireNonNull(sources.get(info.getParameter(0).getLong()));
    source.columns().forEach(name -> info.addResultColumn(name, Long.class));
    info.setCardinality(source.count(), true);
    return source;
  }

  @Override
  public Iterator<long[]> init(DuckDBTableFunctionInitInfo info) {
    info.setMaxThreads(1);
    return info.<Source>getBindData().rows().iterator();
  }

  @Override
  public long apply(DuckDBTableFunctionCallInfo call, DuckDBDataChunkWriter output) {
    Iterator<long[]> rows = call.getInitData();
    long size = 0;
    for (long most = output.capacity(); size < most && rows.hasNext(); size++) {
      long[] row = rows.next();
      for (int column = 0; column < row.length; column++) {
        output.vector(column).setLong(size, row[column]);
      }
    }
    return size;
  }
}

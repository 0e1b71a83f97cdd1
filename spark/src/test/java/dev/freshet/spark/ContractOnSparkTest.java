package dev.freshet.spark;

import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Verification;
import dev.freshet.fixtures.StrategyContract;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;

class ContractOnSparkTest {
  abstract static class OnSpark extends StrategyContract {
    @BeforeEach
    void cutIntoShards() {
      LocalSpark.cut(4000, 1);
    }

    @Override
    protected RunReport run(Pipeline pipeline, RunOptions options) {
      return LocalSpark.FRESHET.run(pipeline, options);
    }

    @Override
    protected RunReport rebuild(Pipeline pipeline) {
      return LocalSpark.FRESHET.rebuild(pipeline);
    }

    @Override
    protected Verification verify(Pipeline pipeline) {
      return LocalSpark.FRESHET.verify(pipeline);
    }
  }

  @Nested
  class Merge extends OnSpark {
    @Override
    protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
      return pipeline.key(key);
    }
  }

  @Nested
  class Append extends OnSpark {
    @Override
    protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
      return pipeline.strategy("append");
    }

    @Override
    protected boolean followsEdits() {
      return false;
    }

    @Override
    protected boolean keepsEveryExtract() {
      return true;
    }
  }

  @Nested
  class InsertOnly extends OnSpark {
    @Override
    protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
      return pipeline
          .strategy("insert-only")
          .key(key)
          .option("comparison_window", "previous_load")
          .option("record_deletes", true);
    }

    @Override
    protected String currentRows(String key) {
      return "from t qualify _load_id = max(_load_id) over (partition by "
          + key
          + ") and not _deleted";
    }
  }

  @Nested
  class Scd2 extends OnSpark {
    @Override
    protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
      return pipeline.strategy("scd2").key(key);
    }

    @Override
    protected String currentRows(String key) {
      return "from t where _valid_to is null";
    }
  }

  @Nested
  class Recompute extends OnSpark {
    @Override
    protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
      return pipeline.strategy("recompute").option("group_by", key);
    }
  }

  @Nested
  class Replace extends OnSpark {
    @Override
    protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
      return pipeline.strategy("replace");
    }
  }
}

package com.example.softdelete;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.StrategyContract;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoftDeleteTest extends StrategyContract {
  @Override
  protected Pipeline.Builder configure(Pipeline.Builder pipeline, String key) {
    return pipeline.strategy("soft-delete").key(key);
  }

  @Override
  protected String currentRows(String key) {
    return "select * from t where _deleted_at is null";
  }

  @Test
  void marksADeletedRowUntilItComesBack(@TempDir Path folder) {
    TestTable source =
        TestTable.create(folder.resolve("source"), "id int, v varchar")
            .append("(1, 'a'), (2, 'b')");
    TestTable target = TestTable.at(folder.resolve("target"));
    Pipeline pipeline =
        configure(
                Pipeline.builder("p")
                    .source(Source.delta(source.location()))
                    .target(Target.delta(target.location())),
                "id")
            .build();
    freshet().run(pipeline);

    source.delete("id = 1");
    freshet().run(pipeline);
    assertThat(target.rows("id, v, _deleted_at is not null"))
        .containsExactly("1|a|true", "2|b|false");

    source.append("(1, 'c')");
    freshet().run(pipeline);
    assertThat(target.rows()).containsExactly("1|c|null", "2|b|null");
  }
}

package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowsCommandsTest {
  @TempDir Path folder;
  private Shell shell;

  @BeforeEach
  void open() {
    shell = new Shell(folder);
  }

  @Test
  void queryPrintsEachFormat() {
    TestTable.create(folder.resolve("t"), "id int, \"a \"\"b\" varchar, x double, raw blob")
        .append(
            "(1, '', 'nan', '\\xAB'), (20, null, '1.5', null), (3, e'x,\\ny' || chr(27), '-inf', '')");
    String sql = "select * from t order by id; -- all";

    assertThat(shell.run("query @/t", sql).exits(0).out())
        .isEqualTo(
            """
        id  a "b          x  raw
        --  ---------  ----  ----
         1              nan  0xab
         3  x,\\ny\\x1b  -inf  0x
        20  NULL        1.5  NULL
        (3 rows)
        """);
    assertThat(shell.run("query @/t --format csv", sql).out())
        .isEqualTo("id,\"a \"\"b\",x,raw\n1,\"\",nan,\\xAB\n3,\"x,\ny\033\",-inf,\"\"\n20,,1.5,\n");
    assertThat(shell.run("query @/t --json", "select id, x from t order by id").out())
        .isEqualTo(
            "{\"id\":1,\"x\":\"NaN\"}\n{\"id\":3,\"x\":\"-Infinity\"}\n{\"id\":20,\"x\":1.5}\n");
  }

  @Test
  void queryReadsAnEarlierVersionAndKeepsEveryDigitInParquet() {
    TestTable.create(folder.resolve("t"), "n bigint")
        .append("(9007199254740993), (9223372036854775807)")
        .delete("true");

    shell.run("query @/t --version 1 --output @/sum.parquet", "select sum(n) from t").exits(0);

    assertThat(TestSql.rows("from " + Sql.text(folder + "/sum.parquet")))
        .containsExactly("9232379236109516800");
    assertThat(shell.run("query @/t --format csv").out()).isEqualTo("n\n");
  }

  @Test
  void queryDescribesAndSummarizes() {
    TestTable.create(folder.resolve("t"), "n bigint").append("(3), (8)");
    assertThat(shell.run("query @/t --format csv", "describe t;").exits(0).out())
        .contains("\nn,BIGINT,");
    assertThat(
            shell
                .run("query @/t --format csv", "summarize select n * 2 as m from t")
                .exits(0)
                .out())
        .contains("\nm,BIGINT,6,16,");
  }

  @Test
  void changesAcrossARetypedColumnAreRefused() throws IOException {
    TestTable table = TestTable.create(folder.resolve("t"), "x double").append("(1.5)");
    String retyped =
        "{\"metaData\":"
            + table.actions(0, "metaData").get(0).toString().replace("double", "integer")
            + "}";
    shell.write("t/_delta_log/00000000000000000002.json", retyped);

    assertThat(shell.run("changes @/t --from 1").exits(1).err()).startsWith("SCHEMA_CHANGED");
    assertThat(shell.run("changes @/t --from 1 --to 1").exits(0).out()).contains("1.5");
  }

  @Test
  void aLongTableStreamsEveryRow() {
    TestTable.create(folder.resolve("t"), "n bigint").append("from range(2500)");
    assertThat(shell.run("query @/t").out()).hasLineCount(2503).endsWith("(2,500 rows)\n");
  }

  @Test
  void aQueryThatFailsLeavesTheOutputAsItWas() throws IOException {
    TestTable.create(folder.resolve("t"), "v varchar").append("('a')");
    shell.write("out.csv", "before");

    shell.run("query @/t --output @/out.csv", "select v::int from t").exits(1);

    assertThat(folder.resolve("out.csv")).hasContent("before");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("t", "out.csv");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void changesComeFromChangeFilesOrElseFromDataFiles(boolean feed, boolean vectors) {
    TestTable.define(folder.resolve("t"), "id int, v varchar, p varchar")
        .partitionBy("p")
        .changeFeed(feed)
        .deletionVectors(vectors)
        .create()
        .append("(1, 'a', 'x'), (2, 'b', 'x'), (2, 'b', 'x'), (3, 'c', 'x')")
        .update("v = 'z'", "id = 1")
        .compact()
        .commit(commit -> commit.at(Instant.parse("2099-01-02T03:04:05Z")).delete("id = 2"));

    List<String> lines =
        shell.run("changes @/t --from 2 --format csv").exits(0).out().lines().toList();

    assertThat(lines.get(0)).isEqualTo("id,v,p,_change_type,_commit_version,_commit_timestamp");
    assertThat(lines.stream().skip(1).map(line -> line.substring(0, line.lastIndexOf(','))))
        .containsExactly(
            "1,a,x," + (feed ? "update_preimage" : "delete") + ",2",
            "1,z,x," + (feed ? "update_postimage" : "insert") + ",2",
            "2,b,x,delete,4",
            "2,b,x,delete,4");
    assertThat(lines.get(4)).endsWith(",2099-01-02 03:04:05+00");
    assertThat(shell.run("changes @/t --from 0 --to 1").out()).endsWith("(4 rows)\n");
    assertThat(shell.run("changes @/t --from 3 --to 3").out()).endsWith("(0 rows)\n");
  }

  @Test
  void changesThatWereVacuumedAreAnErrorAndNeverEmpty() {
    TestTable.create(folder.resolve("t"), "id int").append("(1)").overwrite("(2)").vacuum();
    assertThat(shell.run("changes @/t --from 1").exits(1).err()).startsWith("HISTORY_GONE");
  }
}

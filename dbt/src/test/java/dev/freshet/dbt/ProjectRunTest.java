package dev.freshet.dbt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProjectRunTest {
  @AutoClose private static final Freshet FRESHET = Freshet.open();
  private static final String VERSIONS = "id, name, day(dbt_valid_from), day(dbt_valid_to)";

  private Shop shop;
  private TestTable customers;

  @BeforeEach
  void copy(@TempDir Path folder) throws IOException {
    shop = new Shop(folder);
    customers = shop.createCustomers();
  }

  @Test
  void modelsFollowSourcesAndSeeds() throws IOException {
    TestTable orders = shop.createOrders();
    Chain chain = shop.select("+revenue");
    assertThat(said(FRESHET.run(chain))).isEmpty();
    assertThat(shop.table("main/customers").rows())
        .containsExactly("1|Ada|Europe|1|119.00", "2|Bo|America|1|50.00");
    assertThat(shop.table("main/stg_orders").version()).isEqualTo(-1);

    // The model's own lookback would miss this change to an old day.
    orders.update("status = 'paid'", "id = 2").delete("id = 3");
    customers.update("country = 'fr'", "id = 2");
    Files.writeString(
        shop.folder.resolve("seeds/countries.csv"), "country,region,vat\nde,EU,0.10\nfr,EU,0.20\n");
    assertThat(said(FRESHET.run(chain))).isEmpty();

    assertThat(shop.table("main/customers").rows())
        .containsExactly("1|Ada|EU|2|117.70", "2|Bo|EU|null|null");
    assertThat(shop.table("main_finance/by_region").rows()).containsExactly("EU|117.70");
    assertThat(FRESHET.run(chain))
        .extracting(RunReport::outcome)
        .containsOnly(RunReport.Outcome.UP_TO_DATE);
  }

  @Test
  void aSeedsColumnCanChangeItsTypeAndItsReadersFollow() throws IOException {
    Path seed = shop.folder.resolve("seeds/countries.csv");
    shop.node("revenue")
        .put(
            "compiled_code",
            "select country, region from " + shop.node("countries").get("relation_name").asText());
    shop.manifest
        .withObjectProperty("nodes")
        .properties()
        .removeIf(n -> n.getKey().startsWith("test."));
    TestTable reader = shop.table("main_finance/by_region");
    Function<Pipeline, RunReport> rebuildChanged =
        pipeline -> FRESHET.run(pipeline, RunOptions.defaults().rebuildChanged());
    Files.writeString(seed, "country,region,vat\nde,1,0.10\n");
    assertThat(said(FRESHET.run(shop.select("+revenue")))).isEmpty();

    Files.writeString(seed, "country,region,vat\nde,EU,0.10\n");
    assertThat(said(FRESHET.run(shop.select("+revenue")))).contains("EXTRACT_INVALID", "'EU'");
    assertThat(said(FRESHET.runEach(shop.select("+revenue"), FRESHET::rebuild)))
        .doesNotContain("FAILED");
    assertThat(reader.rows()).containsExactly("de|EU");

    Files.writeString(seed, "country,region,vat\nde,7,0.10\n");
    for (String type : List.of("integer", "bigint", "varchar")) {
      shop.config("countries").withObjectProperty("column_types").put("region", type);
      assertThat(FRESHET.runEach(shop.select("+revenue"), rebuildChanged))
          .allSatisfy(report -> assertThat(report.error()).isEmpty());
      assertThat(reader.columns()).contains("region " + type.toUpperCase(Locale.ROOT));
      assertThat(reader.rows()).containsExactly("de|7");
    }
  }

  @Test
  void testsHoldBackRowsOrWarnAsTheirSettingsSay() {
    TestTable orders = shop.createOrders().append("(4, 1, 'lost', -5, '2025-01-02')");
    shop.config("unique_countries_country")
        .put("fail_calc", "coalesce(sum(n_records), 0)")
        .put("warn_if", "= 0");
    Chain chain = shop.select("+customers");
    assertThat(said(FRESHET.run(chain)))
        .contains(
            "CHECK_FAILED",
            "no_negative_amount",
            "UPSTREAM_FAILED",
            "unique_countries_country_warning");
    assertThat(shop.table("main/orders").version()).isEqualTo(-1);

    orders.update("amount = 5", "id = 4");
    customers.append("(3, 'Cy', 'xx', '2025-01-01')");
    List<RunReport> warned = FRESHET.run(chain);
    assertThat(warned).allMatch(report -> report.error().isEmpty());
    assertThat(said(warned))
        .contains("accepted_values_stg_orders", "not_null_customers_region_warning");

    // The relationship's test has a 'where' that takes only paid orders.
    orders.append("(5, 8, 'open', 1, '2025-01-02')");
    assertThat(FRESHET.run(chain)).allMatch(report -> report.error().isEmpty());
    orders.update("status = 'paid'", "id = 5");
    assertThat(said(FRESHET.run(chain))).contains("relationships_orders_customer_id");
  }

  @Test
  void aTestOfASourceThatNoModelReadsStillRuns() {
    TestTable orders = shop.createOrders();
    shop.node("orders").put("compiled_code", "select 1 as order_id");
    Chain chain = shop.select("source_not_null_raw_orders_id");
    assertThat(said(FRESHET.run(chain))).isEmpty();

    orders.append("(null, 1, 'paid', 1, '2025-01-02')");
    assertThat(said(FRESHET.run(chain))).contains("CHECK_FAILED");
  }

  @Test
  void aCheckSnapshotWatchesItsColumnsAndEndsDeletedKeys() {
    Pipeline names = snapshot("customer_names", 1);
    customers.update("country = 'fr'", "id = 1").update("name = 'Bob'", "id = 2");
    snapshot("customer_names", 2);
    customers.delete("id = 1");
    snapshot("customer_names", 3);
    customers.append("(1, 'Ada', 'fr', '2025-01-01')");
    snapshot("customer_names", 4);

    TestTable history = shop.table("main/customer_names");
    assertThat(history.rows(VERSIONS))
        .containsExactly("1|Ada|1|3", "1|Ada|4|null", "2|Bob|2|null", "2|Bo|1|2");
    assertThat(FRESHET.verify(names).matches()).isTrue();
    FRESHET.rebuild(names);
    assertThat(history.rows()).hasSize(4);

    customers.append("(2, 'Twin', 'fr', '2025-01-01')");
    assertThatThrownBy(() -> snapshot("customer_names", 5)).hasMessageStartingWith("DUPLICATE_KEY");
  }

  @Test
  void aTimestampSnapshotTakesOnlyLaterRowsAndKeepsDeletedKeys() {
    snapshot("customer_versions", 10);
    customers
        .update("name = 'Ad'", "id = 1")
        .update("name = 'Bob', updated_at = '2025-01-05'", "id = 2");
    snapshot("customer_versions", 11);
    customers.delete("id = 2");
    Pipeline versions = snapshot("customer_versions", 12);

    TestTable history = shop.table("main/customer_versions");
    assertThat(history.rows(VERSIONS)).containsExactly("1|Ada|1|null", "2|Bob|5|null", "2|Bo|1|5");
    assertThat(
            history.query("select dbt_scd_id = md5('1|2025-01-01 00:00:00') from t where id = 1"))
        .containsExactly("true");
    assertThat(FRESHET.verify(versions).matches()).isTrue();
  }

  @Test
  void aSnapshotCanMarkDeletesAndNameItsColumns() {
    shop.config("customer_versions")
        .put("hard_deletes", "new_record")
        .put("unique_key", "id || '-' || country")
        .put("dbt_valid_to_current", "date '9999-12-31'")
        .putObject("snapshot_meta_column_names")
        .put("dbt_valid_to", "until");
    snapshot("customer_versions", 10);
    customers.delete("id = 2");
    snapshot("customer_versions", 11);

    assertThat(
            shop.table("main/customer_versions")
                .rows("dbt_unique_key, day(dbt_valid_from), day(until), dbt_is_deleted"))
        .containsExactly("1-de|1|31|False", "2-us|11|31|True", "2-us|1|11|False");
  }

  private Pipeline snapshot(String name, int day) {
    Pipeline pipeline = shop.select(name).pipelines().get(0);
    FRESHET.run(
        pipeline,
        RunOptions.defaults().asOf(Instant.parse("2025-01-%02dT00:00:00Z".formatted(day))));
    return pipeline;
  }

  private static String said(List<RunReport> reports) {
    StringBuilder text = new StringBuilder();
    for (RunReport report : reports) {
      report.error().ifPresent(error -> text.append(error.getMessage()));
      report.warnings().forEach(text::append);
    }
    return text.toString();
  }
}

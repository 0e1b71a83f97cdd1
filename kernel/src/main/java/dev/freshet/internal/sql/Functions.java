package dev.freshet.internal.sql;

import java.util.Set;

/**
 * What DuckDB's functions do. The catalog takes longer to read than a small run takes, so the facts
 * are kept here, and a test holds them equal to it.
 */
final class Functions {
  /** Aggregates whose floating-point result does not come from arithmetic over the rows. */
  static final Set<String> EXACT_AGGREGATES =
      words(
          """
    any_value approx_count_distinct approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last
    arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg bit_and bit_or bit_xor
    bitstring_agg bool_and bool_or count count_if count_star countif first group_concat histogram
    histogram_exact json_group_array json_group_object json_group_structure last list listagg max
    max_by min min_by mode quantile quantile_disc regr_count string_agg variant_group_array
    variant_group_object""");

  static final Set<String> ARITHMETIC_AGGREGATES =
      words(
          """
    approx_quantile avg combine_aggr corr covar_pop covar_samp decimal_average entropy favg fsum
    geomean geometric_mean kahan_sum kurtosis kurtosis_pop lttb mad mean median product
    quantile_cont regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
    reservoir_quantile sem skewness stddev stddev_pop stddev_samp sum sum_no_overflow sumkahan
    var_pop var_samp variance wavg weighted_avg""");

  /** The same for all rows of a statement, but not from one statement to the next. */
  static final Set<String> PER_RUN =
      words(
          """
    ago current_catalog current_connection_id current_database current_date current_localtime
    current_localtimestamp current_query current_query_id current_schema current_schemas
    current_setting current_time current_timestamp current_transaction_id get_current_time
    get_current_timestamp getvariable in_search_path localtime localtimestamp now
    pg_conf_load_time pg_postmaster_start_time today transaction_timestamp txid_current version""");

  static final Set<String> RANDOM =
      words("gen_random_uuid random stats uuid uuidv4 uuidv7 vector_type");

  /** They act on the engine or read its catalog. */
  static final Set<String> FORBIDDEN =
      words(
          """
    currval format_type get_block_size json_serialize_plan nextval pg_get_constraintdef
    pg_get_viewdef pg_sleep setseed setval sleep_ms write_log""");

  /** They turn one row into several, or a struct into several columns. */
  static final Set<String> UNNESTING =
      words("generate_subscripts regexp_split_to_table unlist unnest");

  /** Common functions that surely give a list, so that unnesting them gives one column. */
  static final Set<String> LISTS =
      words(
          """
    generate_series json_keys list_concat list_distinct list_filter list_sort list_transform
    list_value list_zip map_entries map_keys map_values range regexp_extract_all split str_split
    string_split string_split_regex string_to_array""");

  /** They stop the query on purpose, so they cannot stand inside {@code try}. */
  static final Set<String> RAISING =
      words("assert_true error int256 int256_bytes uint256 uint256_bytes");

  /** The table functions that read nothing but their arguments. */
  static final Set<String> GENERATORS =
      words("generate_series json_each json_tree range repeat unnest");

  private Functions() {}

  static boolean isAggregate(String name) {
    return EXACT_AGGREGATES.contains(name) || ARITHMETIC_AGGREGATES.contains(name);
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+"));
  }
}

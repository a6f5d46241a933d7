#include "tests/dashboard/example.h"

#define LOGQL "it is LogQL, and only PromQL and SQL are planned"

/* The language of the one target, or why it is skipped. */
static const char *language_with(InputOptions options, const char *datasource, const char *target) {
    static const char *const names[] = {"promql", "postgres", "clickhouse"};
    Workload workload = example_read((Example){
        .options = options,
        .files = {test_format(
            "{'title': 'T', '__inputs': [{'name': 'DS', 'type': 'datasource', 'pluginId': 'loki'}],"
            " 'templating': {'list': [" DECLARED(
                "datasource", "ds",
                "grafana-clickhouse-datasource") "]}, 'panels': [{'title': 'P', 'datasource': %s, "
                                                 "'targets': [{%s}]}]}",
            datasource, target)}});
    const Query *query = workload.queries.items;
    const char *result = !workload.queries.count ? "no query"
                         : query->status == QUERY_SKIPPED
                             ? test_format("%s", strstr(query->reason, "t/p/A: ") + 7)
                             : names[query->language];
    workload_free(&workload);
    return result;
}

static const char *language(const char *datasource, const char *target) {
    return language_with((InputOptions){0}, datasource, target);
}

TEST(the_datasource_gives_the_dialect) {
    const char *sql = "'rawSql': 'SELECT 1'";
    EXPECT_TEXT(language("{'type': 'grafana-clickhouse-datasource'}", sql), "clickhouse");
    EXPECT_TEXT(language("'$ds'", sql), "clickhouse");
    EXPECT_TEXT(language("{'uid': '${ds}'}", sql), "clickhouse");
    EXPECT_TEXT(language("'ClickHouse EU'", sql), "clickhouse");
    EXPECT_TEXT(language("{'type': 'datasource', 'uid': '-- Mixed --'}",
                         "'rawSql': 'SELECT 1', 'datasource': '$ds'"),
                "clickhouse");
    EXPECT_TEXT(language("null", "'query': 'SELECT 1', 'dateTimeType': 'DATETIME'"), "clickhouse");
}

TEST(the_option_gives_the_dialect_where_the_datasource_does_not) {
    const char *sql = "'rawSql': 'SELECT 1'";
    InputOptions clickhouse = {.clickhouse = true};
    EXPECT_TEXT(language("'warehouse'", sql), "postgres");
    EXPECT_TEXT(language_with(clickhouse, "'warehouse'", sql), "clickhouse");
    EXPECT_TEXT(language_with(clickhouse, "{'type': 'grafana-postgresql-datasource'}", sql),
                "postgres");
}

TEST(keys_left_over_from_another_plugin_are_not_the_query) {
    const char *both = "'expr': 'up', 'rawSql': 'SELECT 1'";
    EXPECT_TEXT(language("{'type': 'prometheus'}", both), "promql");
    EXPECT_TEXT(language("{'type': 'postgres'}", both), "postgres");
    EXPECT_TEXT(language("{'type': 'prometheus'}", "'measurement': 'cpu'"), "no query");
    EXPECT_TEXT(language("'postgres metrics'", "'expr': 'pg_up'"), "promql");
}

TEST(other_languages_are_skipped) {
    EXPECT_TEXT(language("{'type': 'loki'}", "'expr': 'rate({a=`b`}[1m])'"), LOGQL);
    EXPECT_TEXT(language("'${DS}'", "'expr': '{a=`b`}'"), LOGQL);
    EXPECT_TEXT(language("'Loki'", "'expr': '{a=`b`}'"), LOGQL);
    EXPECT_TEXT(language("null", "'expr': '{a=~`b|c`} | json'"), LOGQL);
    EXPECT_TEXT(language("null", "'expr': '{a=`b`, ${more}} | json'"), LOGQL);
    EXPECT_TEXT(language("null", "'expr': '# errors\\n{a=`b`} | json'"), LOGQL);
    EXPECT_TEXT(language("null", "'expr': 'quantile_over_time(0.9, {a=`b`} | unwrap c [1m])'"),
                LOGQL);
    EXPECT_TEXT(language("null", "'expr': 'up{a=~`b|c`} != 1'"), "promql");
    EXPECT_TEXT(language("{'type': 'influxdb'}", "'query': 'SELECT mean(v) FROM cpu'"),
                "it is not PromQL or SQL for its datasource, \"influxdb\"");
    EXPECT_TEXT(language("'graphite'", "'target': 'servers.*.load'"),
                "its \"target\" is in a language other than PromQL or SQL");
}

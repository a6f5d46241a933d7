#include "replay/calibrate/probes.h"

#include "frontend/sql/sql.h"
#include "summary/family.h"

/* Each is read as written, and again with all the rules. */
static const char *const plain_queries[] = {
    "sum by (a) (m{b=\\\"v1\\\"})",
    "m{a=~\\\"v.+\\\", b!=\\\"v2\\\"} offset 5m > 10",
    "max without (a) (abs(m) * 2)",
    "count(m) + scalar(avg(n)) + time()",
    "m / on (a, b, c) n",
    "m * on (a) group_left sum by (a) (n)",
    "(m unless n > 5) or n",
    "topk(5, m)",
    "quantile by (a) (0.9, m)",
    "stddev by (a) (sort_desc(m))",
    "label_replace(m, \\\"d\\\", \\\"$1\\\", \\\"a\\\", \\\"(.*)\\\")",
    "count_values(\\\"v\\\", m)",
    "absent(m{a=\\\"none\\\"})",
    "histogram_quantile(0.9, sum by (le) (rate(m_bucket[5m])))",
    "sum by (a) (rate(m_total[%s]))",
    "sum(count_over_time(m[%s])) / avg by (a) (avg_over_time(n[%s]))",
    "max_over_time(sum by (a) (m)[10m:1m])",
    "quantile_over_time(0.9, m[%s])",
    "distinct_over_time(m[%s])",
    "predict_linear(m[%s], 60)",
    "SELECT a, sum(v) FROM t WHERE %s GROUP BY a",
    "SELECT a, b, count(*), avg(v), max(v) FROM t WHERE %s AND b <> 'x' GROUP BY a, b",
    "SELECT approx_percentile_cont(v, 0.9) FROM t WHERE %s GROUP BY a",
    "SELECT a, count(DISTINCT c) FROM t WHERE %s GROUP BY a",
    "SELECT a, count(DISTINCT c), median(v), sum(v) FROM t WHERE %s GROUP BY a",
    "SELECT c, count(*) FROM t WHERE %s GROUP BY c ORDER BY 2 DESC LIMIT 5",
    "SELECT a, v * 2 + 1, v / 3.0 FROM t WHERE %s ORDER BY v, a LIMIT 100",
    "SELECT a FROM t WHERE %s GROUP BY a, c HAVING sum(v) > 3 AND count(*) < 1000",
    "SELECT a, rank() OVER (PARTITION BY a ORDER BY v) FROM t WHERE %s",
    ("SELECT t.a, v - top FROM t JOIN (SELECT a, max(v) top FROM t GROUP BY a) u ON t.a = u.a "
     "WHERE "
     "%s"),
    "SELECT v FROM t WHERE %s AND a IN (SELECT b FROM t)",
    "SELECT a FROM t WHERE %s UNION SELECT b FROM t UNION ALL VALUES ('x')",
};

/* For each function, the queries that read it from states. */
static const struct {
    Function function;
    const char *promql, *sql;
} state_queries[] = {
    {FUNCTION_SUM, "sum_over_time(m[%s])", "SELECT a, sum(v) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_COUNT, "count_over_time(m[%s])", "SELECT a, count(*) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_COUNT, "sum by (c) (count_over_time(m[%s]))", NULL},
    {FUNCTION_MIN, "min_over_time(m[%s])", "SELECT min(v) FROM t WHERE %s"},
    {FUNCTION_MAX, "max by (a) (max_over_time(m[%s]))",
     "SELECT a, max(v) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_AVG, "avg_over_time(m[%s])", "SELECT a, avg(v) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_STDDEV, "stddev_over_time(m[%s])",
     "SELECT a, stddev_pop(v) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_RATE, "rate(m_total[%s])", NULL},
    {FUNCTION_IRATE, "irate(m_total[%s])", NULL},
    {FUNCTION_DELTA, "delta(m[%s])", NULL},
    {FUNCTION_DERIV, "deriv(m[%s])", NULL},
    {FUNCTION_QUANTILE, "quantile_over_time(0.9, m[%s])",
     "SELECT a, median(v) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_DISTINCT, "distinct_over_time(m[%s])",
     "SELECT a, count(DISTINCT c) FROM t WHERE %s GROUP BY a"},
    {FUNCTION_TOPK, "topk(5, sum_over_time(m[%s]))",
     "SELECT c, count(*) FROM t WHERE %s GROUP BY c ORDER BY 2 DESC LIMIT 5"},
};

/* Few rows show what a run costs, many series what a group does, and dense ones what a row does. */
typedef struct {
    int series, interval_ms, minutes, table_rows;
    double error;
} Scale;

static const Scale scales[] = {{4, 60000, 5, 30, 0.1},
                               {200, 15000, 5, 300, 0.02},
                               {200, 30000, 60, 100000, 0.01},
                               {8, 200, 20, 1000, 0.05},
                               {100, 2000, 30, 100000, 0.01}};

typedef struct {
    const char *query;
    const Family *family; /* that must answer it, from a chain; NULL for any plan */
    bool as_written;
} Experiment;

static void add_query(Text *text, const char *query, int minutes, bool is_sql) {
    for (const char *range; (range = strstr(query, "%s")); query = range + strlen("%s")) {
        text_add_bytes(text, query, (size_t)(range - query));
        text_format(text, is_sql ? "ts > now() - INTERVAL '%d minutes'" : "%dm", minutes);
    }
    text_add(text, query);
}

static void add_workload(Text *text, Experiment experiment, Scale scale, bool is_sql) {
    bool is_sketched = experiment.family && family_is_sketch(experiment.family);
    text_format(text,
                "{\"query_workload\": {\"language\": %s, \"repeating_queries\": [{\"query\": \"",
                is_sql ? "{\"sql\": \"datafusion_sql\"}" : "\"promql\"");
    add_query(text, experiment.query, scale.minutes, is_sql);
    text_format(text,
                "\", \"demand\": %s, \"requirements\": {\"accuracy\": {\"max_error\": %g}}}]}, ",
                experiment.family
                    ? "{\"fixed_interval_at\": {\"interval\": \"1m\", \"evaluation_phase\": 0}}"
                    : "{\"fixed_interval\": \"1m\"}",
                is_sketched ? scale.error : 0);
    text_format(
        text,
        "\"data_workload\": {\"arrival\": {\"ingesting\": {\"rows_per_second\": %g}}, "
        "\"default_source\": {\"series_count\": %d, \"sample_interval\": %d, \"rows_held\": %d, "
        "\"column_signs\": {\"value\": \"non_negative\", \"v\": \"non_negative\"}}}, ",
        scale.series * 1000.0 / scale.interval_ms, scale.series, scale.interval_ms,
        is_sql ? scale.table_rows : INT32_MAX);
    text_add(
        text,
        "\"tables\": [{\"name\": \"t\", \"time_index\": 0, \"columns\": [{\"name\": \"ts\", "
        "\"type\": \"timestamp\"}, {\"name\": \"v\", \"type\": \"float64\"}, {\"name\": \"a\", "
        "\"type\": \"utf8\"}, {\"name\": \"b\", \"type\": \"utf8\"}, {\"name\": \"c\", "
        "\"type\": \"int64\"}]}]");
    if (experiment.family)
        text_format(text,
                    ", \"deployment_capabilities\": {\"raw_data_retained\": false, "
                    "\"supported_summaries\": [{\"summary_type\": \"%s\"}]}",
                    experiment.family->name);
    text_add_char(text, '}');
}

/* Nothing but the sketch may answer, even if it has no bound. */
static PlanOptions options_for(Experiment experiment, Function function) {
    PlanOptions options = plan_options_default();
    options.original_rules = experiment.as_written;
    const Family *family = experiment.family;
    if (experiment.as_written || (family && family_is_sketch(family))) {
        CHECK(plan_options_disable(&options, "exact-states") &&
              plan_options_disable(&options, "range-states"));
    }
    options.ignore_guarantees = family && family_answer(family, function)->unbounded_because;
    return options;
}

static void add_probes(Probes *probes, Arena *arena, Experiment experiment, Function function) {
    if (!experiment.query) return;
    bool is_sql = string_starts_with(experiment.query, "SELECT");
    if (is_sql && sql_unavailable()) return;
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        text_clear(&text);
        add_workload(&text, experiment, scales[i], is_sql);
        VECTOR_PUSH(probes, (Probe){arena_string(arena, text_string(&text)),
                                    options_for(experiment, function)});
    }
    text_free(&text);
}

Probes probes_list(Arena *arena) {
    Probes probes = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(plain_queries); i++)
        add_probes(&probes, arena, (Experiment){plain_queries[i / 2], NULL, i % 2}, FUNCTION_NONE);
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        for (size_t i = 0; i < COUNT_OF(state_queries); i++) {
            Function function = state_queries[i].function;
            if (!family_answer(family, function)) continue;
            add_probes(&probes, arena, (Experiment){state_queries[i].promql, family, false},
                       function);
            add_probes(&probes, arena, (Experiment){state_queries[i].sql, family, false}, function);
        }
    }
    return probes;
}

#include "bench/generate/queries.h"

#define RELATIVE "`max_error`: $e, `accuracy_metric`: `relative`"
#define LIKELY RELATIVE ", `failure_probability`: $d"
#define RANK "`max_error`: $e, `accuracy_metric`: `rank`, `failure_probability`: $d"
#define STREAM(norm)                                                                               \
    "`max_error`: $e, `accuracy_metric`: `absolute_stream_" norm "`, `failure_probability`: $d"
#define ANY "`max_error`: $e"
#define PER_VALUE ", `accuracy_scope`: `per_value`"
#define LARGE_GROUPS ", `accuracy_scope`: {`groups_with_record_share_at_least`: 0.05}"

static const Theme small_promql[] = {
    {PHRASES("quantile_over_time($q, $m$f[$r]$o)", "quantile_over_time($q, $m[$r])",
             "quantile by ($b) ($q, $m$f)", "max by ($b) (quantile_over_time($q, $m[$r]))",
             "quantile_over_time(0.99, $m[$r]) / quantile_over_time(0.5, $m[$r])",
             "$n * quantile_over_time($q, $m[$r])",
             "quantile_over_time($q, $m[$r]) or quantile_over_time($q, $M[$r])"),
     PHRASES(RELATIVE, LIKELY, RANK, RANK PER_VALUE, ANY)},
    {PHRASES("$g($m$f[$r]$o)", "$g($m[$r])", "$c($m$f[$r]$o)", "$g($m[$r]) / $g($m[$r] offset 1h)",
             "max_over_time($g($m[5m])[1h:1m])", "avg_over_time(($t)[$r:1m])", "$g($m[$r]) > $n",
             "changes($m[$r])", "deriv($m$f[$r])"),
     PHRASES(RELATIVE, ANY)},
    {PHRASES("$a by ($b) ($m$f$o)", "sum by ($b) ($c($m$f[$r]))", "sum by ($b) (rate($m$f[5m]))",
             "sum by ($b) (sum_over_time($m$f[$r]))", "max by ($b) (max_over_time($m$f[$r]))",
             "$a without ($l) ($g($m[$r]))", "sum(rate($m$f[$r]))", "$t / $T",
             "sum by ($b) (rate($m{$l='$v'}[5m])) / sum by ($b) (rate($m[5m]))"),
     PHRASES(RELATIVE, ANY)},
    {PHRASES("topk($k, sum_over_time($m[$r]))", "topk($k, sum_over_time($m[1m]))",
             "topk($k, count_over_time($m[1m]))", "topk($k, sum by ($b) (count_over_time($m[$r])))",
             "topk($k, sum by ($b) (sum_over_time($m[$r])))",
             "topk($k, sum by ($b) (rate($m[$r])))", "bottomk($k, $g($m[$r]))",
             "topk by ($l) ($k, count_over_time($m[$r]$o))"),
     PHRASES(STREAM("l1"), STREAM("l1"), STREAM("l2"), ANY)},
    {PHRASES("sum by ($b) (count_over_time($m$f[$r]))", "sum by ($b) (count_over_time($m[$r]))",
             "count_over_time($m[$r])", "count by ($b) ($m$f)"),
     PHRASES(STREAM("l1"), STREAM("l2"), STREAM("l1") PER_VALUE, STREAM("l1") LARGE_GROUPS)},
    {PHRASES("distinct_over_time($m$f[$r]$o)", "distinct_over_time($m[$r])",
             "sum by ($b) (distinct_over_time($m[$r]))", "l2_over_time($m[$r])",
             "entropy_over_time($m[$r])"),
     PHRASES(LIKELY, LIKELY PER_VALUE, ANY)},
};

#define SQL_TIE                                                                                    \
    ("SELECT a.job, a.total / b.total FROM (SELECT job, sum(value) AS total FROM $m WHERE $w "     \
     "GROUP BY job) a JOIN (SELECT job, count(*) AS total FROM $M WHERE $w GROUP BY job) b ON "    \
     "a.job = b.job")

static const Theme sql_themes[] = {
    {PHRASES("SELECT $b, approx_percentile_cont(value, $q) FROM $m WHERE $W GROUP BY $b",
             "SELECT approx_percentile_cont(value, $q) FROM $m WHERE $W",
             "SELECT $b, count(*), median(value) FROM $m WHERE $W GROUP BY $b"),
     PHRASES(RELATIVE, LIKELY, RANK, RANK PER_VALUE)},
    {PHRASES("SELECT $b, $A FROM $m WHERE $W GROUP BY $b", "SELECT $A FROM $m WHERE $W",
             "SELECT $b, $A AS x, $A AS y FROM $m WHERE $W GROUP BY $b",
             "SELECT $b, $A FROM $m WHERE $W GROUP BY $b HAVING count(*) > $n", SQL_TIE),
     PHRASES(RELATIVE, ANY)},
    {PHRASES("SELECT $b, count(*) FROM $m WHERE $W GROUP BY $b",
             "SELECT $b, count(*) AS n FROM $m WHERE $W GROUP BY $b ORDER BY n DESC LIMIT $k",
             "SELECT $b, sum(value) AS n FROM $m WHERE $W GROUP BY $b ORDER BY n DESC LIMIT $k"),
     PHRASES(STREAM("l1"), STREAM("l2"), STREAM("l1") PER_VALUE, STREAM("l1") LARGE_GROUPS)},
    {PHRASES("SELECT count(DISTINCT user_id) FROM $m WHERE $W",
             "SELECT $b, count(DISTINCT user_id) FROM $m WHERE $W GROUP BY $b"),
     PHRASES(LIKELY, LIKELY PER_VALUE, ANY)},
};

/* What monitoring repositories ask of each kind of source. Prometheus accepts all of it. */
static const Theme by_kind[KIND_COUNT] = {
    [KIND_COUNTER] = {PHRASES("sum by ($b) ($c($m$f[$r]$o))", "sum by ($b) (rate($m$f[$r]))",
                              "sum(rate($m$f[$r]))", "$a without ($l) (rate($m$f[$r])) > $n",
                              "topk($k, sum by ($b) (rate($m$f[$r])))", "$c($m$f[$r]) > $n",
                              "sum by ($b) (rate($m{$l='$v'}[5m])) / sum by ($b) (rate($m[5m]))",
                              "max_over_time(sum by ($b) (rate($m[5m]))[1h:1m])"),
                      PHRASES(RELATIVE, ANY)},
    [KIND_GAUGE] = {PHRASES("$a by ($b) ($m$f$o)", "$a by ($b) ($g($m$f[$r]))", "$g($m$f[$r]$o)",
                            "$m$f > $n", "topk($k, sum by ($b) (sum_over_time($m[$r])))",
                            "predict_linear($m$f[$r], 3600) < 0", "absent($m$f)",
                            "quantile by ($b) ($q, $m$f)"),
                    PHRASES(RELATIVE, ANY, STREAM("l1"))},
    [KIND_BUCKETS] = {PHRASES("histogram_quantile($q, sum by (le, $b) (rate($m$f[$r])))",
                              "histogram_quantile($q, sum by (le) (rate($m$f[$r]))) > $n",
                              "sum by ($b) (rate($m{le='1'}[$r])) / "
                              "sum by ($b) (rate($m{le='+Inf'}[$r]))"),
                      PHRASES(RELATIVE)},
    [KIND_LATENCY] = {PHRASES("quantile_over_time($q, $m$f[$r]$o)",
                              "quantile_over_time($q, $m[$r])",
                              "max by ($b) (quantile_over_time($q, $m$f[$r]))",
                              "quantile_over_time(0.99, $m[$r]) / quantile_over_time(0.5, $m[$r])",
                              "$a by ($b) ($g($m$f[$r]))"),
                      PHRASES(RELATIVE, LIKELY, RANK)},
};

static const Theme total = {PHRASES("$t"), PHRASES(RELATIVE)};
static const Theme ties = {PHRASES("$t / $T", "$t / $T > $n", "$t > $n and $T > $n", "$t - $T",
                                   "$a by (job, $l) ($m$f) / on (job) group_left $T"),
                           PHRASES(RELATIVE)};
static const Theme recorded_ties = {
    PHRASES("$t / $R", "$R > $n unless $t > $n", "$t + $R", "$R / ($t + $n)"), PHRASES(RELATIVE)};
static const Theme quantiles = {PHRASES("SELECT $b, approx_percentile_cont(value, $q) FROM $m "
                                        "WHERE ts >= now() - INTERVAL '$I' GROUP BY $b"),
                                PHRASES(RELATIVE)};
static const Theme sql_ties = {PHRASES(SQL_TIE), PHRASES(RELATIVE)};

static const Theme *draw_from(Drawing *drawing, const Theme *theme) {
    draw_one_of(drawing, theme->queries);
    return theme;
}

const Theme *draw_small_query(Drawing *drawing, uint32_t sources) {
    drawing->source = draw_chance(drawing, 0.5) ? 0 : draw_below(drawing, sources);
    drawing->partner = draw_below(drawing, sources);
    uint32_t count = drawing->sql ? COUNT_OF(sql_themes) : COUNT_OF(small_promql);
    uint32_t theme = draw_chance(drawing, 0.7) ? (uint32_t)(drawing->workload_seed >> 32) % count
                                               : draw_below(drawing, count);
    return draw_from(drawing, drawing->sql ? &sql_themes[theme] : &small_promql[theme]);
}

uint32_t home_source(const Recipe *recipe, uint64_t index) {
    return (uint32_t)(index * recipe->sources / recipe->queries);
}

bool is_total_query(const Recipe *recipe, uint64_t index) {
    return index == 0 || home_source(recipe, index - 1) != home_source(recipe, index);
}

/* Low numbers are the popular ones: the first of n comes up with chance 1 / sqrt(n). */
static uint32_t draw_popular(Drawing *drawing, uint64_t limit) {
    double fraction = random_fraction(&drawing->random);
    return (uint32_t)(fraction * fraction * (double)limit);
}

const Theme *draw_connected_query(Drawing *drawing, uint64_t index) {
    const Recipe *recipe = drawing->recipe;
    drawing->source = home_source(recipe, index);
    if (is_total_query(recipe, index))
        return draw_from(drawing, drawing->sql ? &sql_themes[1] : &total);
    /* The second query ties its source to an earlier one, which connects them all. */
    if (is_total_query(recipe, index - 1)) {
        drawing->partner = draw_popular(drawing, drawing->source);
        return draw_from(drawing, drawing->sql ? &sql_ties : &ties);
    }
    if (draw_chance(drawing, 0.2)) drawing->source = draw_popular(drawing, recipe->sources);
    drawing->partner = draw_popular(drawing, recipe->sources);
    if (drawing->sql)
        return draw_from(drawing, &sql_themes[draw_below(drawing, COUNT_OF(sql_themes))]);
    if (draw_chance(drawing, 0.15))
        return draw_from(drawing, draw_chance(drawing, 0.5) ? &ties : &recorded_ties);
    return draw_from(drawing, &by_kind[drawing_kind(drawing)]);
}

const Theme *draw_quantile_query(Drawing *drawing) {
    drawing->source = draw_below(drawing, drawing->recipe->sources);
    return draw_from(drawing, &quantiles);
}

#include "tests/optimality/generate.h"

#include "base/random.h"

typedef enum { QUANTILES, TOTALS, ROLLUPS, RANKINGS, DISTINCT_COUNTS, THEME_COUNT } Theme;

typedef struct {
    Random random;
    Text *json;
    WorkloadKind kind;
    Theme theme;
    uint64_t usual_schedule; /* the seed of the one that most queries have */
} Generator;

static bool chance(Generator *generator, uint32_t percent) {
    return random_below(&generator->random, 100) < percent;
}

/* Adds one of the options, which ';' separates. */
static void add_one_of(Generator *generator, const char *options) {
    uint32_t count = 1;
    for (const char *at = options; *at; at++) count += *at == ';';
    for (uint32_t skipped = random_below(&generator->random, count); skipped; skipped--)
        options = strchr(options, ';') + 1;
    text_add_bytes(generator->json, options, strcspn(options, ";"));
}

/* In a template, $ and a letter stand for one of these values. */
static const struct {
    const char *usual, *extreme;
} values[128] = {
    ['r'] = {"1m;5m;5m;10m;1h;90s", "1ms;292y;1y;7ms"},
    ['o'] = {";;;;;;;; offset 5m; offset 1m; offset 30s; offset -1m; @ 600; @ end(); @ start()",
             "; offset 292y; offset -292y; offset 1ms; @ 0; @ -9000000000"},
    ['w'] = {"10m:1m;1h:5m;30m:2m;10m:", "292y:1ms;1ms:292y;1y:1ms"},
    ['m'] = {"x;x;x;x;x;x;y;x{job='a'}", NULL},
    ['l'] = {";;{job='a'};{job=~'a|b'};{zone!='c'}", NULL},
    ['b'] = {"job;zone;job, zone;job, zone, pod;", NULL},
    ['q'] = {"0.5;0.9;0.99", "0;1"},
    ['k'] = {"3;10;50", "1;1e18"},
    ['f'] = {"sum_over_time;sum_over_time;avg_over_time;count_over_time;max_over_time;rate;changes",
             NULL},
    ['a'] = {"sum;sum;sum;max;avg;count", NULL},
    ['i'] = {"60000;60000;120000;180000;300000;10000", "1;4294967295"},
    ['p'] = {"0;0;0;30000", "1;-9007199254740992"},
    ['t'] = {"7200000;7500000;86400000", "0;1;9007199254740992;-9007199254740992"},
    ['n'] = {"1;20;5000", "1;1e18"},
    ['u'] = {"0.01;2", "0;1e18;1e-300"},
    ['s'] = {"10;200;5000", "1;1e18"},
    ['c'] = {"2;5;20", "1;1e18"},
    ['v'] = {"10;1000;15000", "1;9000000000000"},
    ['g'] = {"1000;2000000", "0;1e18;1e-300"},
    ['e'] = {"0.01;0.02;0.05;0.05;0.1;0.3", "1e18;1e-300;1"},
    ['d'] = {"0.1;0.01;0.01;0.001;0.00001", "0;1;1e-300"},
    ['x'] = {"1;100", "0;1e150"},
    ['z'] = {"1e-17;1e-15;1e-14", "0;1e12;1e-300"},
    ['h'] = {"600;86400", "0.001;1e18"},
    ['B'] = {"true;false", NULL},
    ['M'] = {"relative;relative;rank;absolute;absolute_stream_l1;absolute_stream_l2", NULL},
    ['F'] = {"Kll;DDSketch;Sum;Kmv;CmsWithHeap", NULL},
};

/* A template is JSON with ` for its quotes. */
static void add(Generator *generator, const char *template) {
    for (; *template; template ++) {
        if (*template != '$') {
            text_add_char(generator->json, *template == '`' ? '"' : *template);
            continue;
        }
        unsigned char name = (unsigned char)*++template;
        bool extreme =
            generator->kind == WORKLOAD_EXTREME && values[name].extreme && chance(generator, 50);
        add_one_of(generator, extreme ? values[name].extreme : values[name].usual);
    }
}

static void maybe_add(Generator *generator, uint32_t percent, const char *template) {
    if (chance(generator, percent)) add(generator, template);
}

#define PICK(generator, ...)                                                                       \
    ((const char *[]){__VA_ARGS__})[random_below(                                                  \
        &(generator)->random, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static const char *pick_term(Generator *generator) {
    switch (chance(generator, 90) ? generator->theme
                                  : random_below(&generator->random, THEME_COUNT)) {
    case QUANTILES:
        return PICK(generator, "quantile_over_time($q, $m[$r]$o)", "quantile_over_time($q, x[5m])",
                    "quantile_over_time($q, x[$r])", "quantile by ($b) ($q, x$l)");
    case TOTALS: return PICK(generator, "$f($m[$r]$o)", "sum_over_time(x[$r]$o)", "$m$o");
    case ROLLUPS:
        return PICK(generator, "$a by ($b) (x$l)", "sum by ($b) (sum_over_time(x$l[5m]))",
                    "sum by ($b) (rate(x$l[5m]))", "$a without (pod) ($f(x[$r]))");
    case RANKINGS:
        return PICK(generator, "topk($k, sum_over_time(x[$r]))", "topk($k, sum by (pod) (x))",
                    "topk by (job) ($k, count_over_time(x[5m]$o))");
    default:
        return PICK(generator, "distinct_over_time($m[$r]$o)", "distinct_over_time(x[5m])",
                    "l2_over_time(x[$r])", "entropy_over_time(x[5m])");
    }
}

static void add_expression(Generator *generator, uint32_t depth) {
    if (depth == 0 || chance(generator, 45)) {
        add(generator, pick_term(generator));
        return;
    }
    if (chance(generator, 45)) {
        add(generator, "(");
        add_expression(generator, depth - 1);
        add_one_of(generator, " / ; / ; + ; + ; * ; - ; or ; and ");
        add_expression(generator, depth - 1);
        add(generator, ")");
        return;
    }
    static const char *const wrappers[][2] = {{"$a by ($b) (", ")"},
                                              {"max_over_time((", ")[$w]$o)"},
                                              {"avg_over_time((", ")[$w])"},
                                              {"(2 * ", ")"},
                                              {"(vector(1) + ", ")"},
                                              {"abs(", ")"},
                                              {"(", " > 1)"},
                                              {"topk($k, ", ")"}};
    uint32_t wrapper = random_below(&generator->random, COUNT_OF(wrappers));
    add(generator, wrappers[wrapper][0]);
    add_expression(generator, depth - 1);
    add(generator, wrappers[wrapper][1]);
}

static void add_demand(Generator *generator) {
    Generator usual = *generator;
    usual.random.state = generator->usual_schedule;
    if (chance(generator, 60)) generator = &usual;
    add(generator,
        chance(generator, 75)
            ? ",`demand`:{`fixed_interval_at`:{`interval`:$i,`evaluation_phase`:$p}}"
            : PICK(generator, ",`demand`:{`fixed_interval`:$i}", ",`demand`:{`scheduled`:[$t,$t]}",
                   ",`demand`:{`estimated_rate`:{`expected_rate`:$u}}"));
}

static void add_target(Generator *generator) {
    add(generator, ",`requirements`:{`accuracy`:{`max_error`:$e");
    maybe_add(generator, 70, ",`failure_probability`:$d");
    maybe_add(generator, 45, ",`accuracy_metric`:`$M`");
    maybe_add(generator, 50,
              PICK(generator, ",`accuracy_scope`:`per_value`", ",`accuracy_scope`:`whole_result`",
                   ",`accuracy_scope`:{`groups_with_record_share_at_least`:0.1}"));
    add(generator, "}}");
}

static void add_entries(Generator *generator, uint32_t count, bool repeating) {
    for (uint32_t i = 0; i < count; i++) {
        add(generator, i ? ",{`query`:`" : "{`query`:`");
        add_expression(generator, generator->kind == WORKLOAD_TINY ? 1 : 2);
        add(generator, "`");
        if (repeating)
            add_demand(generator);
        else
            add(generator,
                PICK(generator, ",`invocations`:$n", ",`invocations`:$n,`execute_at`:$t"));
        maybe_add(generator, 15, ",`range_evaluation`:{`step_ms`:60000,`span_ms`:1800000}");
        maybe_add(generator, repeating ? 10 : 50,
                  PICK(generator, ",`predictability`:`ad_hoc`",
                       ",`predictability`:{`predictable`:{`known_at`:6900000}}"));
        if (chance(generator, 80)) add_target(generator);
        add(generator, "}");
    }
}

static void add_source(Generator *generator) {
    add(generator, "{`metric_type`:null");
    maybe_add(generator, 90, ",`series_count`:$s");
    maybe_add(generator, 70, ",`sample_interval`:$v");
    maybe_add(generator, 80, ",`column_signs`:{`value`:`non_negative`}");
    maybe_add(generator, 50, ",`column_magnitudes`:{`value`:{`min_abs`:1,`max_abs`:1000}}");
    maybe_add(generator, 75, ",`distinct_values_per_label`:{`job`:$c,`zone`:$c,`pod`:$c}");
    maybe_add(generator, 40, ",`stream_norms`:{`l1`:$x,`l2`:1}");
    maybe_add(generator, 10, ",`rows_held`:$s");
    maybe_add(generator, 10, ",`max_distinct_per_evaluation`:$s");
    add(generator, "}");
}

static void add_facts(Generator *generator, bool ingesting) {
    add(generator, ",`data_workload`:{`arrival`:");
    add(generator,
        ingesting ? PICK(generator, "{`ingesting`:{`rows_per_second`:$g}}",
                         "{`ingesting`:{`rows_per_second`:$g,`max_out_of_order_ms`:$v}}")
                  : PICK(generator, "`at_rest`", "`unknown`", "{`mixed`:{`rows_per_second`:$g}}"));
    add(generator, ",`sources`:{`x`:");
    add_source(generator);
    add(generator, "}");
    if (chance(generator, 60)) {
        add(generator, ",`default_source`:");
        add_source(generator);
    }
    add(generator, "}");
}

static void add_deployment(Generator *generator, bool ingesting) {
    add(generator, ",`deployment_capabilities`:{`query_time_results_retained`:$B");
    if (ingesting) maybe_add(generator, 30, ",`raw_data_retained`:false");
    maybe_add(generator, 5, ",`counter_semantics`:{`reset_handling`:$B,`extrapolation`:$B}");
    maybe_add(generator, 8, ",`supported_summaries`:[{`summary_type`:`Kll`}]");
    maybe_add(generator, 8, ",`state_not_mergeable_across_windows`:[`$F`]");
    maybe_add(generator, 25,
              PICK(generator, ",`excluded_candidates`:[{`timing`:`ingestion_time`}]",
                   ",`excluded_candidates`:[{`summary_family`:`$F`}]",
                   ",`excluded_candidates`:[{`aggregate_measure`:`quantile`}]",
                   ",`excluded_candidates`:[{`operator`:`Aggregate`}]"));
    add(generator, "}");
    maybe_add(generator, generator->kind == WORKLOAD_EXTREME ? 70 : 25,
              ",`cost_inputs`:{`non_repeating_query_horizon_seconds`:$h,`cost_model`:{"
              "`usage_over_time`:{`cost_per_cpu_op`:$z,`cost_per_scanned_byte`:$z,"
              "`cost_per_memory_byte_second`:$z,`cost_per_disk_byte_second`:$z}}}");
}

PlanOptions generate_workload(uint64_t seed, WorkloadKind kind, Text *json) {
    Generator generator = {.random = {seed * 3 + kind}, .json = json, .kind = kind};
    generator.theme = random_below(&generator.random, THEME_COUNT);
    generator.usual_schedule = random_next(&generator.random);
    uint32_t count = kind == WORKLOAD_TINY ? 2U + chance(&generator, 30)
                                           : 3 + random_below(&generator.random, 5);
    bool has_batch = chance(&generator, 20), ingesting = chance(&generator, 85);
    add(&generator, "{`query_workload`:{`language`:`promql`,`repeating_queries`:[");
    add_entries(&generator, count - has_batch, true);
    add(&generator, "],`query_batch`:[");
    add_entries(&generator, has_batch, false);
    add(&generator, "]}");
    add_facts(&generator, ingesting);
    add_deployment(&generator, ingesting);
    add(&generator, "}");

    PlanOptions options = plan_options_default();
    options.search.gap = 0;
    options.unit_costs = chance(&generator, 40);
    options.ignore_guarantees = chance(&generator, 10);
    /* The later rules multiply the plans, so that the oracles finish on fewer. */
    options.original_rules = kind != WORKLOAD_EXTREME && chance(&generator, 40);
    return options;
}

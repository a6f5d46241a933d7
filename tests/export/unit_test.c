#include "tests/export/unit_test.h"

#include "frontend/promql/promql.h"
#include "ir/properties.h"
#include "replay/promql/patterns.h"

enum { MINUTES = 24, SERIES_A_SELECTOR = 6 };

/* ---- Series for whatever the rules select ---- */

typedef struct {
    const Example *example;
    uint32_t first_group, group_count;
    Data data;
    Random random;
    Ir ir;
    VECTOR(OperationId) scans;
    TermId labels;
    bool ranks; /* Prometheus breaks ties at random, so values must then differ */
    Map series;
    Text yaml;
} Trial;

static void survey(Trial *trial, const Node *node) {
    Ir *ir = &trial->ir;
    Operation operation = *operation_of(ir, node->operation);
    if (operation.kind == OPERATOR_SCAN) {
        VECTOR_PUSH(&trial->scans, node->operation);
        for (uint32_t i = 0; i < term_count(ir, operation.predicate); i++) {
            TermId label = test_label(ir, term_child(ir, operation.predicate, i));
            trial->labels = set_union(ir, trial->labels, ir_set(ir, &label, 1));
        }
    }
    if (operation.function == FUNCTION_HISTOGRAM_QUANTILE) {
        TermId bound = ir_column(ir, symbol_intern(&ir->symbols, "le", strlen("le")));
        trial->labels = set_union(ir, trial->labels, ir_set(ir, &bound, 1));
    }
    trial->ranks |= operation.function == FUNCTION_TOPK || operation.function == FUNCTION_BOTTOMK;
    trial->labels = set_union(ir, trial->labels, operation.keys);
    for (uint32_t i = 0; i < node->input_count; i++) survey(trial, node->inputs[i]);
}

static void add_label_value(Trial *trial, TermId tests, TermId label, uint32_t number, Text *text) {
    const Ir *ir = &trial->ir;
    for (uint32_t i = 0; i < term_count(ir, tests); i++) {
        TermId test = term_child(ir, tests, i);
        Function function = term_of(ir, test)->function;
        const char *value = symbol_text(&ir->symbols, test_value(ir, test));
        if (!SAME_ID(test_label(ir, test), label)) continue;
        if (function == FUNCTION_LABEL_MATCHES)
            pattern_add_example(value, "x", &trial->random, text);
        if (function == FUNCTION_LABEL_EQUAL) text_add(text, value);
        if (function == FUNCTION_LABEL_MATCHES || function == FUNCTION_LABEL_EQUAL) return;
    }
    if (trial->data == DATA_BARE) return;
    if (strcmp(term_text(ir, label), "le") == 0)
        text_add(text, (const char *[]){"0.5", "2", "+Inf"}[number % 3]);
    else
        text_format(text, "v%u",
                    trial->data == DATA_RICH || trial->data == DATA_STEADY
                        ? random_below(&trial->random, 2)
                        : number);
}

static void add_samples(Trial *trial, bool is_counter) {
    Random *random = &trial->random;
    double slope = 1 + random_below(random, 90), value = random_below(random, 4);
    if (trial->data == DATA_STEADY) {
        text_format(&trial->yaml, "%g+%gx%d", 1000 + value, is_counter ? slope : 0, MINUTES);
        return;
    }
    uint32_t start = random_below(random, 3) ? 0 : random_below(random, MINUTES / 2);
    uint32_t end = random_below(random, 3) ? MINUTES : MINUTES / 2 + random_below(random, 8);
    for (uint32_t minute = 0; minute <= MINUTES; minute++) {
        bool restarts = !random_below(random, 15);
        if (is_counter)
            value = (restarts ? 0 : value) + slope * random_below(random, 3);
        else
            value = trial->data == DATA_BARE ? 3 : random_below(random, 5);
        if (minute == end + 1 && random_below(random, 2))
            text_add(&trial->yaml, "stale ");
        else if (minute < start || minute > end || !random_below(random, 8))
            text_add(&trial->yaml, "_ ");
        else
            text_format(&trial->yaml, "%.9g ",
                        value + (trial->ranks ? trial->series.count / 4096.0 : 0));
    }
}

static bool is_written_here(const Trial *trial, const char *metric) {
    const RulePlaces *writers = rule_set_writers(&trial->example->rules, metric);
    for (uint32_t i = 0; writers && i < writers->count; i++)
        if (writers->items[i].group - trial->first_group < trial->group_count) return true;
    return strcmp(metric, "ALERTS") == 0;
}

static void add_series(Trial *trial, const Operation *scan, uint32_t number) {
    const Ir *ir = &trial->ir;
    const char *metric = symbol_text(&ir->symbols, scan->source);
    if (!*metric || is_written_here(trial, metric)) return;
    Text series = {0}, value = {0};
    text_format(&series, "%s{", metric);
    for (uint32_t i = 0; i < term_count(ir, trial->labels); i++, text_clear(&value)) {
        TermId label = term_child(ir, trial->labels, i);
        add_label_value(trial, scan->predicate, label, number, &value);
        const char *text = test_format("%.*s", (int)value.length, text_string(&value)),
                   *name = term_text(ir, label);
        if (*text && !strpbrk(text, "\"'\\\n") &&
            names_find(NAMES(METRIC_NAME_LABEL, "alertname"), name) == SIZE_MAX)
            text_format(&series, "%s=\"%s\",", name, text);
    }
    uint32_t fresh = trial->series.count;
    if (map_intern(&trial->series, hash_string(series.bytes), fresh) == fresh) {
        text_format(&trial->yaml, "  - series: '%s}'\n    values: ", series.bytes);
        add_samples(trial, strstr(metric, "_total") || strstr(metric, "_bucket") ||
                               strstr(metric, "_count") || strstr(metric, "_sum"));
        text_add_char(&trial->yaml, '\n');
    }
    text_free(&series);
    text_free(&value);
}

/* ---- Questions ---- */

static void ask_about_rules(Trial *trial, bool alerts) {
    text_add(&trial->yaml, alerts ? "  alert_rule_test:\n" : "  promql_expr_test:\n");
    Map asked = {0};
    for (uint32_t group = 0; group < trial->group_count; group++) {
        RulePlace place = {trial->first_group + group, 0};
        for (; place.position < trial->example->rules.groups.items[place.group].rules.count;
             place.position++) {
            const Query *query = query_at(&trial->example->rules, place);
            uint32_t fresh = asked.count;
            if ((alerts && query->recorded_as) ||
                map_intern(&asked, hash_string(query->name), fresh) != fresh)
                continue;
            for (int minute = MINUTES; minute > (trial->data == DATA_STEADY ? 20 : 0); minute -= 5)
                text_format(&trial->yaml,
                            alerts ? "  - {eval_time: %dm, alertname: \"%s\"}\n"
                            : query->recorded_as
                                ? "  - {eval_time: %dm, expr: '%s'}\n"
                                : "  - {eval_time: %dm, expr: 'ALERTS{alertname=\"%s\"}'}\n",
                            minute, query->name);
        }
    }
    map_free(&asked);
}

const char *unit_test_for(const Example *example, uint32_t first, uint32_t count, Data data,
                          uint64_t seed) {
    Trial trial = {example, first, count, data, .random = {seed}};
    ir_init(&trial.ir);
    Arena nodes = {0};
    text_add(&trial.yaml, "rule_files: [tried.yml]\nevaluation_interval: 1m\ngroup_eval_order:\n");
    for (uint32_t group = first; group < first + count; group++) {
        text_format(&trial.yaml, "- '%s'\n", example->rules.groups.items[group].name);
        for (uint32_t i = 0; i < example->rules.groups.items[group].rules.count; i++) {
            PromqlError error;
            const char *text = query_at(&example->rules, (RulePlace){group, i})->text;
            Node *tree = promql_lower(&trial.ir, &nodes, text, (PromqlRequest){0}, &error);
            if (tree) survey(&trial, tree);
        }
    }
    text_add(&trial.yaml, "tests:\n- interval: 1m\n  input_series:\n");
    Map seen = {0};
    for (uint32_t i = 0; i < trial.scans.count; i++) {
        OperationId scan = trial.scans.items[i];
        if (map_intern(&seen, map_key(scan.index, 0, 0, 0), i) != i) continue;
        for (uint32_t number = 0;
             number < (data == DATA_SINGLE || data == DATA_BARE ? 1 : SERIES_A_SELECTOR); number++)
            add_series(&trial, operation_of(&trial.ir, scan), number);
    }
    ask_about_rules(&trial, false);
    ask_about_rules(&trial, true);
    const char *path = test_write_file("test.yml", text_string(&trial.yaml));
    map_free(&seen);
    map_free(&trial.series);
    text_free(&trial.yaml);
    VECTOR_FREE(&trial.scans);
    arena_free(&nodes);
    ir_free(&trial.ir);
    return path;
}

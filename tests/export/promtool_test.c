/* Real Prometheus runs the rules before and after an export, on the same generated series. Told to
 * expect nothing, `promtool test rules` prints every recorded series and every alert. */
#include "frontend/promql/promql.h"
#include "ir/properties.h"
#include "replay/promql/patterns.h"
#include "tests/export/example.h"
#include "tests/support/grammar.h"
#include "tests/support/program.h"

#include <ctype.h>
#include <math.h>

enum { MINUTES = 24, SERIES_A_SELECTOR = 6 };

typedef enum {
    DATA_RICH,     /* with gaps, restarts, and series that come and go */
    DATA_JOINABLE, /* the same, but any one label tells a selector's series apart */
    DATA_STEADY,   /* results do not change, so a stale one is as good */
} Data;

static bool lacks_promtool(void) {
    return test_skips(test_run_program((const char *[]){"promtool", "--version", NULL}, "/dev/null")
                          ? "needs promtool"
                          : NULL);
}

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
    if (strcmp(term_text(ir, label), "le") == 0)
        text_add(text, (const char *[]){"0.5", "2", "+Inf"}[number % 3]);
    else
        text_format(text, "v%u",
                    trial->data == DATA_JOINABLE ? number : random_below(&trial->random, 2));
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
        value = is_counter ? (restarts ? 0 : value) + slope * random_below(random, 3)
                           : random_below(random, 5);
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
        const char *text = text_string(&value), *name = term_text(ir, label);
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

/* ---- Questions, and their answers ---- */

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

static const char *unit_test_for(const Example *example, uint32_t first, uint32_t count, Data data,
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
        for (uint32_t number = 0; number < SERIES_A_SELECTOR; number++)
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

static const char *answers_of(const char *unit_test, const char *rule_file) {
    test_write_file("tried.yml", rule_file);
    const char *output = test_scratch_path("answers");
    test_run_program((const char *[]){"promtool", "test", "rules", unit_test, NULL}, output);
    return test_read_file(output);
}

/* NULL if they differ only in the last bits of numbers; else the lines where they first differ. */
static const char *difference_of(const char *before, const char *after) {
    const char *line = before, *other_line = after;
    while (*before || *after) {
        if (isdigit((unsigned char)*before) && isdigit((unsigned char)*after)) {
            char *end, *other_end;
            double a = strtod(before, &end), b = strtod(after, &other_end);
            if (a != b && !(fabs(a - b) <= 1e-9 * fmax(a, 1))) break;
            before = end, after = other_end;
            continue;
        }
        if (*before != *after) break;
        if (*before == '\n') line = before + 1, other_line = after + 1;
        before++, after++;
    }
    if (!*before && !*after) return NULL;
    return test_format("before: %.*s\nafter:  %.*s", (int)strcspn(line, "\n"), line,
                       (int)strcspn(other_line, "\n"), other_line);
}

/* False if the rules as written fail on such data, give nothing, or differ from run to run. */
static bool compare(const Example *example, uint32_t first, uint32_t count, Data data,
                    uint64_t seed) {
    const char *unit_test = unit_test_for(example, first, count, data, seed);
    const char *before = answers_of(unit_test, example_file(example, first, count, false));
    if (strstr(before, "err:") || !strstr(before, "got: {")) return false;
    const char *exported = example_file(example, first, count, true);
    const char *difference = difference_of(before, answers_of(unit_test, exported));
    for (int again = 0; difference && again < 4; again++)
        if (difference_of(before,
                          answers_of(unit_test, example_file(example, first, count, false))))
            return false;
    EXPECT_THAT(!difference, "seed %d\n%s\n%s", (int)seed, difference, exported);
    return true;
}

/* ---- Kinds of rewrites ---- */

typedef struct {
    uint32_t by_rule_and_way[2][4]; /* by whether the rule is new, and by READ_ flags */
    uint32_t across_groups[2];
    uint32_t labels_dropped, names_dropped, names_restored, read_by_new_rule;
} Kinds;

static void count_kinds(const Example *example, uint32_t first, uint32_t count, Kinds *kinds) {
    const Export *export = &example->export;
    for (uint32_t i = 0; i < export->changes.count; i++) {
        const Change *change = export->changes.items[i];
        if (change->place.group - first >= count) continue;
        for (uint32_t j = 0; j < change->readings.count; j++) {
            const Reading *reading = &change->readings.items[j];
            kinds->by_rule_and_way[change->expression != NULL][reading->how]++;
            kinds->across_groups[change->expression != NULL] += reading->staleness_ms > 0;
            kinds->read_by_new_rule += reading->name != query_at(export->rules, reading->rule)->id;
        }
    }
    const char *file = example_file(example, first, count, true);
    kinds->labels_dropped += strstr(file, "sum without (kind)") != NULL;
    kinds->names_dropped += strstr(file, " * 1 ") != NULL;
    kinds->names_restored += strstr(file, "\"__name__\", \"level\"") != NULL;
}

/* ---- Generated rules ---- */

/* Few leaves, so that rules have much in common. Nothing here can fail or cancel. */
static const Grammar grammar = {
    .recursive = "V",
    .rules = {
        ['V'] = FORMS(
            "%A", "%A", "%A", "%A > %T", "%S", "%S > %T", "last_over_time(level[4m]) > %T",
            "%J / %J", "(%V) or (%V)", "(%V) and on (job) (%V)", "(%V) unless (%V) > %T", "max(%V)",
            "(%V) * 3", "%J > on (job) %J * 0.731", "%A > scalar(sum(%S)) * 0.137",
            "sum by (job) (%S * on (job) group_left () %J)", "sum(topk(1, %A))",
            "label_replace(%A, \"new\", \"$1\", \"job\", \"(.*)\")", "count by (__name__) (%V)",
            "absent(%A)", "max_over_time((%J)[3m:1m])", "histogram_quantile(0.5, %B or %B)", "%H"),
        ['A'] = FORMS("%O%G (%S)", "sum%G (%S)", "%J", "sum by (job, zone) (%S)"),
        ['J'] = FORMS("sum by (job) (%S)"),
        ['S'] = FORMS("rate(hits_total%M[5m])", "rate(hits_total%M[5m])",
                      "last_over_time(level[4m])", "level%M", "rate(hits_total[5m] offset 2m)"),
        ['M'] = FORMS("", "", "", "{zone=\"v0\"}", "{zone!=\"v0\"}", "{job=~\"v1|v2\"}"),
        ['O'] = FORMS("sum", "count", "max", "min", "avg"),
        ['G'] = FORMS("", " by (job)", " by (zone, job)", " without (pod)", " without (pod, zone)"),
        ['B'] = FORMS("sum by (le) (rate(took_bucket[5m]))",
                      "sum by (le) (rate(took_bucket{le=\"2\"}[5m]))"),
        ['T'] = FORMS("0.377", "1.913"),
        /* What depends on time, or on other rules. */
        ['H'] =
            FORMS("timestamp(%A)", "sum(@:1:r)", "sum by (job) (sum_over_time(@:2:r[3m]))",
                  "sum by (job) (sum_over_time(@:2:r[3m]))", "count(ALERTS{alertname=~\"@.*\"})"),
    }};

static void add_rule(Random *random, char group, uint32_t number, Data data, Text *yaml) {
    bool records = random_below(random, 2);
    Text expression = {0};
    do {
        text_clear(&expression);
        grammar_expand(&grammar, random, records && random_below(random, 2) ? "%A" : "%V", 2,
                       &expression);
    } while (
        (data == DATA_STEADY && (strchr(text_string(&expression), '@') ||
                                 strstr(text_string(&expression), "timestamp"))) ||
        (strstr(text_string(&expression), "__name__") && strstr(text_string(&expression), " or ")));
    for (size_t i = 0; i < expression.length; i++)
        if (expression.bytes[i] == '@') expression.bytes[i] = group;

    static const char *const templates[] = {"{{ $labels }}", "{{ $labels.job }} {{ $value }}"};
    if (!records)
        text_format(yaml,
                    "  - alert: %c%u\n    for: %um\n    labels: {team: %c}\n"
                    "    annotations: {text: '%s'}\n",
                    group, number, random_below(random, 2), group,
                    templates[random_below(random, 2)]);
    else if (random_below(random, 3))
        text_format(yaml, "  - record: %c:%u:r\n", group, number);
    else
        text_format(yaml, "  - record: %c:many:r\n    labels: {kind: k%u}\n", group, number);
    text_format(yaml, "    expr: '%s'\n", expression.bytes);
    text_free(&expression);
}

static void try_generated(uint64_t seed, Data data, Terms terms, uint32_t rules, Kinds *kinds) {
    enum { GROUPS = 8 };
    Random random = {seed};
    Text yaml = {0};
    text_add(&yaml, "groups:\n");
    for (uint32_t group = 0; group < GROUPS; group++) {
        text_format(&yaml, "- name: g%u\n  rules:\n", group);
        if (group % 4 == 3)
            text_format(&yaml, "  - {record: 'g%u:fine:r', expr: '%s'}\n", group,
                        "sum by (job, zone) (rate(hits_total[5m]))");
        for (uint32_t i = 0; i < rules; i++) add_rule(&random, (char)('a' + group), i, data, &yaml);
    }
    Example *example = example_of(yaml.bytes, terms);
    bool is_compared = compare(example, 0, GROUPS, data, seed);
    EXPECT_THAT(is_compared, "seed %d: %s", (int)seed,
                test_read_file(test_scratch_path("answers")));
    count_kinds(example, 0, GROUPS, kinds);
    example_free(example);
    text_free(&yaml);
}

/* EXPORT_TRIALS=50 test_export makes a longer run. */
static uint64_t trial_count(uint64_t usual) {
    const char *stated = getenv("EXPORT_TRIALS");
    return stated ? strtoull(stated, NULL, 10) : usual;
}

TEST(generated_rules_give_the_same_series_and_alerts) {
    if (lacks_promtool()) return;
    Kinds kinds = {0};
    for (uint64_t seed = 1; seed <= trial_count(3); seed++)
        try_generated(seed, DATA_RICH, (Terms){{.most_changes = seed % 3 ? 0 : 12}, true}, 14,
                      &kinds);
    for (int is_new = 0; is_new < 2; is_new++)
        for (int how = 0; how < 4; how++)
            EXPECT_THAT(kinds.by_rule_and_way[is_new][how], "none is new %d and read %d", is_new,
                        how);
    EXPECT(kinds.labels_dropped && kinds.names_dropped && kinds.names_restored);
    EXPECT(kinds.read_by_new_rule);
    EXPECT(!kinds.across_groups[0] && !kinds.across_groups[1]);
}

TEST(stale_results_are_the_same_once_the_data_is_steady) {
    if (lacks_promtool()) return;
    Kinds kinds = {0};
    for (uint64_t seed = 1; seed <= trial_count(2); seed++)
        try_generated(seed, DATA_STEADY, (Terms){{.max_staleness_ms = 120000}, true}, 5, &kinds);
    EXPECT(kinds.across_groups[0] && kinds.across_groups[1]);
}

/* ---- Real rules ---- */

static bool is_changed(const Example *example, uint32_t group) {
    for (uint32_t i = 0; i < example->rules.groups.items[group].rules.count; i++)
        if (example->export.edits[group].expressions[i]) return true;
    return false;
}

TEST(real_rules_give_the_same_series_and_alerts) {
    static const char *const sets[] = {"kube-prometheus/manifests", "monitoring-mixins",
                                       "gitlab-runbooks/rules", "sloth"};
    if (lacks_promtool() || !test_shared_path("corpora")) return;
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        Example *example = example_of_path(test_shared_path(test_format("corpora/%s", sets[i])),
                                           (Terms){.stores_for_free = i % 2});
        IndexVector changed = {0};
        for (uint32_t group = 0; group < example->rules.groups.count; group++)
            if (is_changed(example, group)) VECTOR_PUSH(&changed, group);
        uint32_t compared = 0, found = changed.count;
        while (changed.count && compared < trial_count(2)) {
            uint32_t *chosen = &changed.items[random_below(&random, changed.count)],
                     group = *chosen;
            *chosen = VECTOR_POP(&changed);
            compared += compare(example, group, 1, DATA_RICH, group) ||
                        compare(example, group, 1, DATA_JOINABLE, group);
        }
        printf("%s: %u of %u changed groups compared\n", sets[i], compared, found);
        EXPECT(compared >= 2);
        VECTOR_FREE(&changed);
        example_free(example);
    }
}

/* ---- The comparison can fail ---- */

TEST(wrong_rewrites_are_caught) {
    if (lacks_promtool()) return;
    Example *example = example_of(
        "groups:\n- name: g\n  rules:\n"
        "  - {record: 'a:b:c', expr: 'sum by (job, zone) (rate(hits_total[5m]))'}\n"
        "  - {record: 'd:e:f', expr: 'sum by (job) (rate(hits_total{zone=\"v0\"}[5m]))'}\n"
        "  - {alert: A, annotations: {text: '{{ $labels }}'},\n"
        "     expr: 'sum by (job, zone) (rate(hits_total[5m])) > 0'}\n",
        (Terms){0});
    const char *unit_test = unit_test_for(example, 0, 1, DATA_RICH, 1);
    const char *before = answers_of(unit_test, example_file(example, 0, 1, false));
    const char *exported = example_file(example, 0, 1, true);
    EXPECT(!difference_of(before, answers_of(unit_test, exported)));
    static const char *const mistakes[][2] = {
        {"a:b:c{zone=\"v0\"}", "a:b:c"},                 /* no filter */
        {"a:b:c * 1", "a:b:c"},                          /* the name leaks */
        {"{zone=\"v0\"})", "{zone=\"v0\"} offset 1m)"}}; /* the previous evaluation */
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const char *right = strstr(exported, mistakes[i][0]);
        if (!EXPECT_THAT(right, "%s is not in\n%s", mistakes[i][0], exported)) continue;
        const char *answers =
            answers_of(unit_test, test_format("%.*s%s%s", (int)(right - exported), exported,
                                              mistakes[i][1], right + strlen(mistakes[i][0])));
        EXPECT_CONTAINS(answers, "got: {");
        EXPECT_THAT(difference_of(before, answers), "%s goes unnoticed", mistakes[i][1]);
    }
    example_free(example);
}

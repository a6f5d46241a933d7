/* Real Prometheus runs the rules before and after an export, on the same generated series. Told to
 * expect nothing, `promtool test rules` prints every recorded series and every alert. */
#include "tests/export/unit_test.h"
#include "tests/support/grammar.h"
#include "tests/support/program.h"

#include <ctype.h>
#include <math.h>

static bool lacks_promtool(void) {
    return test_skips(test_run_program((const char *[]){"promtool", "--version", NULL}, "/dev/null")
                          ? "needs promtool"
                          : NULL);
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

/* Marks the rewritten rules that give some series. Rules of one name count together. */
static void mark_exercised(const Example *example, uint32_t group, const char *answers,
                           bool *marks) {
    for (uint32_t i = 0; i < example->rules.groups.items[group].rules.count; i++) {
        const Query *query = query_at(&example->rules, (RulePlace){group, i});
        marks[i] |= strstr(answers,
                           test_format(query->recorded_as ? "__name__=\"%s\"" : "alertname=\"%s\",",
                                       query->name)) != NULL;
    }
}

/* The answers; NULL if the rules as written fail on such data, give nothing, or differ from run to
 * run. */
static const char *compare(const Example *example, uint32_t first, uint32_t count, Data data,
                           uint64_t seed) {
    const char *unit_test = unit_test_for(example, first, count, data, seed);
    const char *before = answers_of(unit_test, example_file(example, first, count, false));
    if (strstr(before, "err:") || !strstr(before, "got: {")) return NULL;
    const char *exported = example_file(example, first, count, true);
    const char *difference = difference_of(before, answers_of(unit_test, exported));
    for (int again = 0; difference && again < 4; again++)
        if (difference_of(before,
                          answers_of(unit_test, example_file(example, first, count, false))))
            return NULL;
    EXPECT_THAT(!difference, "seed %d\n%s\n%s", (int)seed, difference, exported);
    return before;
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

TEST(selectors_of_any_name_see_no_new_series) {
    if (lacks_promtool()) return;
    Example *example = example_of(
        "groups:\n- name: g\n  rules:\n"
        "  - {alert: A, expr: 'sum by (job) (rate(hits_total[5m])) > 0.377'}\n"
        "  - {alert: B, expr: 'sum by (job) (rate(hits_total[5m])) > 0.731'}\n"
        "  - {record: 'a:b:c', expr: 'count({job=\"v0\"})'}\n"
        "  - {alert: C, annotations: {text: '{{ $labels }} {{ $value }}'},\n"
        "     expr: 'sum by (job) (count by (__name__, job) ({__name__=~\".+\"} offset 1m))'}\n",
        (Terms){.stores_for_free = true});
    EXPECT(example->export.narrowed.count == 2);
    EXPECT(compare(example, 0, 1, DATA_RICH, 1));
    example_free(example);
}

/* Each series is a success, so the two sums have to be equal to the last bit. */
TEST(an_alert_on_a_tie_stays_silent) {
    if (lacks_promtool()) return;
    Example *example =
        example_of("groups:\n- name: g\n  rules:\n"
                   "  - {record: 'a:b:c', expr: 'sum by (job) (rate(hits_total[5m]))'}\n"
                   "  - {alert: A, expr: 'sum(rate(hits_total{code=\"200\"}[5m])) != "
                   "sum(rate(hits_total[5m]))'}\n",
                   (Terms){0});
    Random random = {1};
    Text yaml = {0};
    text_add(&yaml, "rule_files: [tried.yml]\ntests:\n- interval: 1m\n  input_series:\n");
    for (uint32_t i = 0; i < 60; i++)
        text_format(
            &yaml,
            "  - {series: 'hits_total{code=\"200\",job=\"%u\",pod=\"%u\"}', values: %u+%ux20}\n",
            i % 7, i, random_below(&random, 99), random_below(&random, 999));
    text_add(&yaml,
             "  promql_expr_test: [{eval_time: 20m, expr: 'count_over_time(ALERTS[1h])'}]\n");
    const char *unit_test = test_write_file("test.yml", yaml.bytes);
    EXPECT_CONTAINS(answers_of(unit_test, example_file(example, 0, 1, true)), "SUCCESS");
    text_free(&yaml);
    example_free(example);
}

/* ---- Real rules ---- */

/* Of those that are marked, or of all if `marks` is NULL. */
static uint32_t count_rewritten(const Example *example, uint32_t group, const bool *marks) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < example->rules.groups.items[group].rules.count; i++)
        count += example->export.edits[group].expressions[i] && (!marks || marks[i]);
    return count;
}

typedef struct {
    uint32_t groups, rewritten, exercised;
} Compared;

/* Tries other data while some rewritten rule has given nothing. */
static void try_real(const Example *example, uint32_t group, Compared *compared) {
    bool *marks = ALLOCATE(bool, example->rules.groups.items[group].rules.count);
    uint32_t rewritten = count_rewritten(example, group, NULL);
    bool is_compared = false;
    for (Data data = DATA_RICH;
         data <= DATA_BARE && count_rewritten(example, group, marks) < rewritten; data++) {
        const char *answers = compare(example, group, 1, data, group);
        if (answers) mark_exercised(example, group, answers, marks);
        is_compared |= answers != NULL;
    }
    if (!is_compared) printf("not compared: %s\n", example->rules.groups.items[group].name);
    compared->groups += is_compared;
    compared->rewritten += rewritten;
    compared->exercised += count_rewritten(example, group, marks);
    free(marks);
}

TEST(real_rules_give_the_same_series_and_alerts) {
    static const char *const sets[] = {"kube-prometheus/manifests", "monitoring-mixins",
                                       "gitlab-runbooks/rules",     "sloth",
                                       "awesome-prometheus-alerts", "gitlab-runbooks/thanos-rules"};
    if (lacks_promtool() || !test_shared_path("corpora")) return;
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        Example *example = example_of_path(test_shared_path(test_format("corpora/%s", sets[i])),
                                           (Terms){.stores_for_free = i % 2});
        IndexVector changed = {0};
        for (uint32_t group = 0; group < example->rules.groups.count; group++)
            if (count_rewritten(example, group, NULL)) VECTOR_PUSH(&changed, group);
        Compared compared = {0};
        uint32_t found = changed.count;
        while (changed.count && compared.groups < trial_count(2)) {
            uint32_t *chosen = &changed.items[random_below(&random, changed.count)],
                     group = *chosen;
            *chosen = VECTOR_POP(&changed);
            try_real(example, group, &compared);
        }
        printf("%s: %u of %u changed groups compared; %u of their %u rewritten rules gave series\n",
               sets[i], compared.groups, found, compared.exercised, compared.rewritten);
        EXPECT(compared.groups >= 2);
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

/* Real Prometheus judges the direct evaluation. `promtool test rules` is told to expect nothing, so
 * it prints what each query gives.
 *
 * Debian's is version 2, so the queries keep away from what has changed since: a sample on the
 * start of a range, a counter near zero that starts late in one, the spread of a lone NaN, and a
 * double match that a comparison filters out. examples_test.c has those. */
#include "tests/replay/example.h"
#include "tests/support/grammar.h"
#include "tests/support/program.h"

#include <math.h>

enum { SAMPLE_COUNT = 90, INTERVAL_MS = 15000, RANDOM_QUERIES = 1200 };

static const Grammar grammar = {
    .recursive = "VS",
    .rules = {
        ['V'] = FORMS(
            "%I", "%I", "%W(%R)", "%W(%R)", "%C(%K)", "%C(%K)", "quantile_over_time(%Q, %R)",
            "predict_linear(%R, %S)", "%A%G (%V)", "%A%G (%V)", "quantile%G (%Q, %V)",
            "%T%G (%S, smooth)", "count_values%G ('value', %L)", "%F(%V)", "%F(%V)", "-(%V)",
            "(%V) %O %S", "%S %O (%V)", "(%L) %P %S", "(%L) %P bool %S", "%S %P (%L)",
            "(%V) %O %M (%V)", "(%L) %P (%L)", "(%L) %P on (job, zone) (%L)", "stddev%G (smooth)",
            "stdvar%G (%L)", "(%L) %P bool %M (%L)", "(%V) %U %M (%V)",
            "(%V) %O on (job) group_left (team) owner", "owner %O on (job) group_right (team) (%V)",
            "owner %P on (job) group_right () (%L)", "%D(%L)", "%Y(%L * 4e7)", "%Y()",
            "clamp(%V, %S, %S)", "clamp_min(%V, %S)", "clamp_max(%V, %S)", "round(%L / 7, 0.25)",
            "vector(%S)", "timestamp(%I)", "timestamp((%V) + 1)", "absent(%I)",
            "absent_over_time(%N%H[2m1ms])", "sort(%V)", "sort_desc(%V)",
            "label_replace(%V, %B, %E, %B, %X)", "label_join(%V, %B, '-', %B, %B)",
            "histogram_quantile(%Q, rate(seconds_bucket[3m1ms]))",
            "histogram_quantile(%Q, sum by (le) (seconds_bucket))",
            "histogram_quantile(%Q, seconds_bucket{le!='+Inf'})", "histogram_count(%I)"),
        ['S'] = FORMS("2", "0", "1", "0.5", "-3", "time()", "scalar(sum(%L))", "scalar(%I)",
                      "(1 + pi())"),
        ['I'] = FORMS("%N%H%Z"),
        ['R'] = FORMS("%N%H[%J]%Z", "%N%H[%J]%Z", "(%V)[%J:20s]%Z"),
        ['K'] = FORMS("hits_total%H[%J]%Z", "young_total[2m1ms]"),
        /* Whole numbers, for operators that jump. */
        ['L'] = FORMS("level%H%Z", "sum%G (level)", "changes(level[%J])", "resets(%K)",
                      "count_over_time(%R)"),
        ['N'] = FORMS("level", "smooth", "smooth", "hits_total", "odd"),
        ['H'] = FORMS("", "", "", "{job='a'}", "{zone!='y'}", "{job=~'a|c',zone=''}",
                      "{zone!~'x.*'}", "{job='none',zone='x'}"),
        ['Z'] =
            FORMS("", "", "", "", " offset 1m", " offset -30s", " @ 611", " @ end() offset 20s"),
        ['J'] = FORMS("20s1ms", "1m1ms", "3m1ms", "6m1ms"),
        ['W'] = FORMS("sum_over_time", "avg_over_time", "min_over_time", "max_over_time",
                      "count_over_time", "stddev_over_time", "stdvar_over_time", "last_over_time",
                      "present_over_time", "delta", "idelta", "deriv"),
        ['C'] = FORMS("rate", "increase", "irate"),
        ['A'] = FORMS("sum", "avg", "min", "max", "count", "group"),
        ['T'] = FORMS("topk", "bottomk"),
        ['G'] = FORMS("", " by (job)", " by (zone, __name__)", " without (zone)", " without ()"),
        ['Q'] = FORMS("0", "0.3", "0.5", "0.99", "1", "1.5", "-1"),
        ['F'] = FORMS("abs", "sqrt", "ln", "log2", "log10", "asin", "acos", "atan", "tanh", "asinh",
                      "acosh", "atanh", "deg", "rad"),
        ['D'] = FORMS("ceil", "floor", "round", "sgn", "exp", "sin", "cos", "tan", "sinh", "cosh",
                      "2 ^ ", "3 atan2 abs"),
        ['Y'] = FORMS("minute", "hour", "day_of_week", "day_of_month", "day_of_year",
                      "days_in_month", "month", "year"),
        ['O'] = FORMS("+", "-", "*", "/"),
        ['P'] = FORMS("==", "!=", "<", "<=", ">", ">="),
        ['U'] = FORMS("and", "or", "unless"),
        ['M'] = FORMS("", "", "on (job, zone)", "on (job)", "ignoring (zone)", "on ()"),
        ['B'] = FORMS("'job'", "'zone'", "'fresh'"),
        ['E'] = FORMS("'$1'", "'${1}x$2'", "''", "'$name-$$'", "'$1x'"),
        ['X'] = FORMS("'(.*)'", "'(a|x)(.*)'", "'(?P<name>.)'", "'q'"),
    }};

typedef struct {
    Text yaml, samples;
    Random random;
} Inputs;

typedef enum { LEVEL, SMOOTH, COUNTER, YOUNG_COUNTER, ODD, STEADY } Course;

static double next_value(Course course, double before, double slope, Random *random) {
    switch (course) {
    case LEVEL: return random_below(random, 4);
    case SMOOTH: return 200 * random_fraction(random) - 50;
    case COUNTER:
        return random_below(random, 12) && before > 0 ? before + 40 * random_fraction(random)
                                                      : 1e5 + random_below(random, 9);
    case YOUNG_COUNTER: return random_below(random, 6) ? before + 40 * random_fraction(random) : 1;
    case ODD: return random_below(random, 9) ? random_fraction(random) : NAN;
    default: return before + slope;
    }
}

static void add_series(Inputs *inputs, const char *series, Course course, double slope) {
    text_format(&inputs->yaml, "  - series: '%s'\n    values:", series);
    double value = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        value = next_value(course, value, slope, &inputs->random);
        uint32_t mishap =
            course == YOUNG_COUNTER || course == STEADY ? 9 : random_below(&inputs->random, 16);
        const char *word = mishap < 2 ? "_" : mishap == 2 ? "stale" : test_format("%.17g", value);
        text_format(&inputs->yaml, " %s", isnan(value) && mishap > 2 ? "NaN" : word);
        if (mishap >= 2)
            text_format(&inputs->samples, "%s %s %d\n", series, word, i * INTERVAL_MS / 1000);
    }
    text_add_char(&inputs->yaml, '\n');
}

static void add_all_series(Inputs *inputs) {
    static const char *const names[] = {"level", "smooth", "hits_total", "young_total", "odd"};
    static const char *const labels[] = {"job=\"a\",zone=\"x\"", "job=\"a\",zone=\"y\"",
                                         "job=\"b\",zone=\"x\"", "job=\"c\""};
    static const char *const bounds[] = {"0.1", "0.5", "2", "+Inf"};
    text_add(&inputs->yaml, "tests:\n- interval: 15s\n  input_series:\n");
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        for (Course course = LEVEL; course <= ODD; course++)
            add_series(inputs, test_format("%s{%s}", names[course], labels[i]), course, 0);
        for (size_t j = 0; j < COUNT_OF(bounds); j++)
            add_series(inputs, test_format("seconds_bucket{%s,le=\"%s\"}", labels[i], bounds[j]),
                       STEADY, (double)((i + 1) * j * j + i));
    }
    add_series(inputs, "owner{job=\"a\",team=\"red\"}", STEADY, 0.03125);
    add_series(inputs, "owner{job=\"b\"}", STEADY, 0.0625);
}

static int64_t time_of_query(uint32_t number) { return 700003 + 1013 * (int64_t)(number % 400); }

/* Theirs is a list: `{__name__="x", a="b"} 1E+00, {...} ...`. */
static bool agrees_with(const char *ours, const char *theirs) {
    uint32_t lines = 0;
    for (const char *at = ours; *at; at++) lines += *at == '\n';
    for (const char *at = theirs; *at == '{'; lines--) {
        const char *end = strstr(at, "} ") + 1, *rest = at + 1, *name = "";
        if (strncmp(rest, "__name__=\"", 10) == 0) {
            name = test_format("%.*s", (int)strcspn(rest + 10, "\""), rest + 10);
            rest += 11 + strlen(name);
            rest += strspn(rest, ", ");
        }
        const char *line = strstr(test_format("\n%s", ours),
                                  test_format("\n%s{%.*s ", name, (int)(end - rest), rest));
        const char *value = line ? strstr(line, "} ") : NULL;
        if (!value) return false;
        char *after;
        double expected = strtod(end, &after), actual = strtod(value + 1, NULL);
        if (!(actual == expected || (isnan(actual) && isnan(expected)) ||
              fabs(actual - expected) <= 1e-6 * fabs(expected) + 1e-7))
            return false;
        at = after + strspn(after, ", ");
    }
    return lines == 0;
}

static void check_query(Example *example, uint32_t number, const char *query, const char *report,
                        uint32_t *answered) {
    const char *ours = example_answer(example, number, time_of_query(number));
    const char *entry = strstr(report, test_format(" # %u\", time: ", number));
    const char *theirs = entry ? test_format("%.*s", (int)strcspn(entry, "\n"), entry) : "";
    bool we_fail = strncmp(ours, "error: ", 7) == 0, they_fail = strstr(theirs, ", err: ");
    if (entry && !they_fail) {
        entry = strstr(entry, "got: ") + 5;
        theirs = test_format("%.*s", (int)strcspn(entry, "\n"), entry);
        ++*answered;
    }
    EXPECT_THAT(we_fail || they_fail ? we_fail == they_fail : agrees_with(ours, theirs),
                "%s at %lld ms gives\n%s\nbut in Prometheus\n%s", query,
                (long long)time_of_query(number), ours, theirs);
}

TEST(random_queries_give_what_prometheus_gives) {
    if (test_skips(test_run_program((const char *[]){"promtool", "--version", NULL}, "/dev/null")
                       ? "needs promtool"
                       : NULL))
        return;
    const char *seed = getenv("SEED");
    Inputs inputs = {.random = {seed ? strtoull(seed, NULL, 10) : 1}};
    add_all_series(&inputs);
    /* It loads samples only as far as its last evaluation. */
    text_add(&inputs.yaml, "  promql_expr_test:\n  - {expr: none, eval_time: 30m}\n");
    static const char *queries[RANDOM_QUERIES];
    for (uint32_t i = 0; i < RANDOM_QUERIES; i++) {
        Text query = {0};
        grammar_expand(&grammar, &inputs.random, i % 20 ? "%V" : "%S", 1 + (int)(i % 3), &query);
        queries[i] = test_format("%s # %u", text_string(&query), i);
        text_format(&inputs.yaml, "  - {expr: \"%s\", eval_time: %lldms}\n", queries[i],
                    (long long)time_of_query(i));
        text_free(&query);
    }
    const char *tests = test_write_file("tests.yml", text_string(&inputs.yaml)),
               *out = test_scratch_path("out");
    EXPECT(test_run_program((const char *[]){"promtool", "test", "rules", tests, NULL}, out) == 1);
    const char *report = test_read_file(out);

    Example example;
    example_open(&example, text_string(&inputs.samples), queries, RANDOM_QUERIES);
    uint32_t answered = 0;
    for (uint32_t i = 0; i < RANDOM_QUERIES; i++)
        check_query(&example, i, queries[i], report, &answered);
    EXPECT_THAT(answered > RANDOM_QUERIES / 2, "only %u answers: %.300s", answered, report);
    example_close(&example);
    text_free(&inputs.yaml);
    text_free(&inputs.samples);
}

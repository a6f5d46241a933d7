/* Runs the examples in cases/. Lines before a file's first case are input to all of its cases.
 *
 *   == the name of a case
 *   input lines (see input.h)
 *   ----
 *   a pattern: part of some line of the output; * is any text, and a last $ the line's end
 *   3x a pattern: of exactly three lines
 *   ! a pattern: of no line; it must fit another output of the case, to show that it can
 *   with input line: plans the case's input again with this change; then as above, or
 *   still: each pattern of the first output fits this one too
 *   no longer: none of them does
 *   cost rises: against the first output; or `cost falls`, `cost stays`
 *
 * With SHOW_CASES set in the environment, a case that fails prints its outputs. */
#include "tests/planner/outcome.h"

#include "tests/support/test.h"

#include "frontend/sql/sql.h"

#include <glob.h>
#include <math.h>

#define CASES SOURCE_ROOT "/tests/planner/cases"

typedef struct {
    const char *text;
    int number;
    uint32_t outcome; /* the one that it is about */
} Line;

typedef struct {
    const char *path, *name;
    Input input;
    VECTOR(Outcome) outcomes;
    VECTOR(Line) expectations;
} Case;

static bool line_fits(const char *line, const char *end, const char *pattern) {
    for (;;) {
        size_t length = strcspn(pattern, "*");
        if (length && !pattern[length] && pattern[length - 1] == '$')
            return (size_t)(end - line) >= --length && memcmp(end - length, pattern, length) == 0;
        line = memmem(line, (size_t)(end - line), pattern, length);
        if (!line || !pattern[length]) return line;
        line += length;
        pattern += length + 1;
    }
}

static long count_fits(const Outcome *outcome, const char *pattern) {
    long count = 0;
    for (const char *line = outcome->text; *line;) {
        const char *end = strchrnul(line, '\n');
        count += line_fits(line, end, pattern);
        line = end + (*end == '\n');
    }
    return count;
}

/* The pattern after a leading "3x ", or NULL. */
static const char *after_count(const char *text, long *count) {
    char *end;
    *count = strtol(text, &end, 10);
    return *count > 0 ? after_word(end, "x") : NULL;
}

static bool first_patterns_fit(const Case *example, const Outcome *outcome, bool wanted) {
    uint32_t checked = 0;
    for (uint32_t i = 0; i < example->expectations.count; i++) {
        Line line = example->expectations.items[i];
        if (line.outcome > 0 || after_word(line.text, "!")) continue;
        long count;
        const char *counted = after_count(line.text, &count);
        long fits = count_fits(outcome, counted ? counted : line.text);
        if (wanted ? (counted ? fits != count : fits == 0) : fits > 0) return false;
        checked++;
    }
    return checked > 0;
}

static const char *cost_change(const Outcome *before, const Outcome *after) {
    double change = after->summary.cost - before->summary.cost;
    if (after->summary.planned_queries < after->summary.queries) return "is unknown";
    return fabs(change) <= 1e-9 * before->summary.cost ? "stays" : change > 0 ? "rises" : "falls";
}

/* What is wrong, or NULL. */
static const char *check(const Case *example, Line line) {
    const Outcome *outcomes = example->outcomes.items, *outcome = &outcomes[line.outcome];
    const char *rest;
    long count;
    if (strcmp(line.text, "still") == 0 || strcmp(line.text, "no longer") == 0)
        return first_patterns_fit(example, outcome, line.text[0] == 's') ? NULL : "not so";
    if ((rest = after_word(line.text, "cost"))) {
        const char *change = cost_change(outcomes, outcome);
        return strcmp(rest, change) == 0 ? NULL : change;
    }
    if ((rest = after_word(line.text, "!"))) {
        if (count_fits(outcome, rest)) return "a line fits";
        for (uint32_t i = 0; i < example->outcomes.count; i++)
            if (count_fits(&outcomes[i], rest)) return NULL;
        return "it fits no output of the case, so it proves nothing";
    }
    if ((rest = after_count(line.text, &count))) {
        long fits = count_fits(outcome, rest);
        return fits == count ? NULL : test_format("%ld lines fit", fits);
    }
    return count_fits(outcome, line.text) ? NULL : "no line fits";
}

static void finish_case(Case *example) {
    bool passed = true;
    uint32_t judged = 0;
    for (uint32_t i = 0; i < example->expectations.count; i++) {
        Line line = example->expectations.items[i];
        const char *fault = check(example, line);
        passed &= test_expect(!fault, example->path, line.number, "%s: `%s`: %s", example->name,
                              line.text, fault ? fault : "");
        judged += line.outcome == judged;
    }
    EXPECT_THAT(judged > 0 && judged == example->outcomes.count, "%s: an output is not judged",
                example->name);
    for (uint32_t i = 0; !passed && getenv("SHOW_CASES") && i < example->outcomes.count; i++)
        printf("== %s, output %u\n%s", example->name, i + 1, example->outcomes.items[i].text);
    VECTOR_FREE(&example->outcomes);
    VECTOR_FREE(&example->expectations);
}

/* An input that is refused would meet any negative expectation, so it fails the case. */
static void add_outcome(Case *example, const Input *input, int number) {
    Outcome outcome = plan_input(input);
    test_expect(!after_word(outcome.text, "failed:") && !strstr(outcome.text, "unreadable"),
                example->path, number, "%.600s", outcome.text);
    VECTOR_PUSH(&example->outcomes, outcome);
}

static void read_case_line(Case *example, const char *text, int number) {
    const char *change = after_word(text, "with");
    bool understood = true;
    if (strcmp(text, "----") == 0) {
        add_outcome(example, &example->input, number);
    } else if (!example->outcomes.count) {
        understood = input_add_line(&example->input, text);
    } else if (change) {
        Input changed = example->input;
        understood = input_add_line(&changed, change);
        if (understood) add_outcome(example, &changed, number);
    } else {
        VECTOR_PUSH(&example->expectations, (Line){text, number, example->outcomes.count - 1});
    }
    test_expect(understood, example->path, number, "not understood: %s", text);
}

static void run_topic(const char *topic) {
    Case example = {.path = test_format(CASES "/%s.txt", topic), .input = input_default()};
    Input common = example.input;
    const char *rest = test_read_file(example.path);
    if (strstr(rest, "language {\"sql\"") && test_skips(sql_unavailable())) return;
    for (int number = 1; rest && *rest; number++) {
        int length = (int)strcspn(rest, "\n");
        const char *text = test_format("%.*s", length, rest), *name = after_word(text, "==");
        rest += length + (rest[length] == '\n');
        if (name) {
            if (example.name)
                finish_case(&example);
            else
                common = example.input;
            example = (Case){.path = example.path, .name = name, .input = common};
        } else if (*text && *text != '#') {
            read_case_line(&example, text, number);
        }
    }
    if (EXPECT(example.name)) finish_case(&example);
}

#define TOPICS(TOPIC)                                                                              \
    TOPIC(accuracy)                                                                                \
    TOPIC(capabilities)                                                                            \
    TOPIC(chains)                                                                                  \
    TOPIC(common_groups)                                                                           \
    TOPIC(contracts)                                                                               \
    TOPIC(costs)                                                                                   \
    TOPIC(dead_candidates)                                                                         \
    TOPIC(edges)                                                                                   \
    TOPIC(exact_only)                                                                              \
    TOPIC(facts)                                                                                   \
    TOPIC(fused_aggregates)                                                                        \
    TOPIC(fused_filters)                                                                           \
    TOPIC(fused_totals)                                                                            \
    TOPIC(grids)                                                                                   \
    TOPIC(hydra)                                                                                   \
    TOPIC(infeasible)                                                                              \
    TOPIC(latency)                                                                                 \
    TOPIC(levels)                                                                                  \
    TOPIC(measured)                                                                                \
    TOPIC(merged_windows)                                                                          \
    TOPIC(native_histograms)                                                                       \
    TOPIC(nested_windows)                                                                          \
    TOPIC(output)                                                                                  \
    TOPIC(physical)                                                                                \
    TOPIC(pitfalls)                                                                                \
    TOPIC(properties)                                                                              \
    TOPIC(range_states)                                                                            \
    TOPIC(rollup)                                                                                  \
    TOPIC(running_totals)                                                                          \
    TOPIC(schedules)                                                                               \
    TOPIC(shared_selections)                                                                       \
    TOPIC(sizes)                                                                                   \
    TOPIC(sql)                                                                                     \
    TOPIC(states)                                                                                  \
    TOPIC(subquery_steps)                                                                          \
    TOPIC(top_k)                                                                                   \
    TOPIC(whole_windows)                                                                           \
    TOPIC(wider_rollups)

#define DEFINE_TOPIC(topic)                                                                        \
    TEST(cases_of_##topic) { run_topic(#topic); }
TOPICS(DEFINE_TOPIC)

TEST(every_case_file_is_run) {
#define NAME_TOPIC(topic) #topic,
    static const char *const topics[] = {TOPICS(NAME_TOPIC)};
    glob_t files;
    if (!EXPECT(glob(CASES "/*.txt", 0, NULL, &files) == 0)) return;
    EXPECT(files.gl_pathc == COUNT_OF(topics));
    globfree(&files);
}

/* A workload planned in parts must get the plan that it gets in one memo. */
#include "../support/test.h"

#include "base/random.h"
#include "frontend/sql/sql.h"
#include "input/input.h"
#include "input/json.h"
#include "ir/tree_code.h"
#include "pipeline/split/partition.h"
#include "pipeline/split/split.h"

#include <math.h>

#define PICK(random, ...)                                                                          \
    ((const char *[]){__VA_ARGS__}[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))])

#define FIVE_PERCENT "\"requirements\": {\"accuracy\": {\"max_error\": 0.05}}"

static const char *entry(const char *query, const char *more) {
    return test_format("{\"query\": \"%s\", \"demand\": {\"fixed_interval\": \"1m\"}%s%s}", query,
                       *more ? ", " : "", more);
}

static const char *workload_of(const char *entries, const char *more) {
    return test_format("{\"query_workload\": {\"language\": \"promql\", \"repeating_queries\": "
                       "[%s]}%s%s}",
                       entries, *more ? ", " : "", more);
}

static Workload read_workload(const char *path) {
    static const InputOptions defaults;
    Workload workload = {0};
    Error error = {0};
    bool read = input_read_workload(&path, 1, &defaults, &workload, &error);
    EXPECT_THAT(read, "%s", error.message);
    return workload;
}

/* With a part for each source that can have one. */
static bool is_cut(const char *query, const char *of_query, const char *of_workload) {
    Workload workload =
        read_workload(test_write_file("w.json", workload_of(entry(query, of_query), of_workload)));
    PlanOptions options = plan_options_default();
    Team alone = {0};
    Census census = census_take(&workload, &options, &alone);
    EXPECT_THAT(census.queries.items[0].is_readable, "%s", query);
    Partition partition = partition_of(&census, 1);
    bool cut = partition.joined_in[0] != NO_INDEX;
    partition_free(&partition);
    census_free(&census);
    VECTOR_FREE(&alone.phases);
    workload_free(&workload);
    return cut;
}

TEST(a_query_is_cut_where_every_plan_reads_its_operands_exactly) {
    EXPECT(is_cut("sum(rate(a[5m])) / sum(rate(b[5m]))", "", ""));
    EXPECT(is_cut("sum by (job) (a * on (pod) group_left b) > 1", "", ""));
    EXPECT(is_cut("a or vector(0)", "", ""));
    EXPECT(is_cut("time() - a > scalar(b)", "", ""));
    EXPECT(is_cut("sum(rate(a[5m])) / sum(rate(b[5m]))", FIVE_PERCENT, ""));
    EXPECT(is_cut("quantile(0.9, a) / quantile(0.9, b) > 2", FIVE_PERCENT, ""));
    EXPECT(is_cut("quantile(0.9, a / b)", FIVE_PERCENT, ""));
}

TEST(any_other_query_keeps_its_sources_together) {
    EXPECT(!is_cut("a{code='500'} / a", "", ""));
    EXPECT(!is_cut("quantile(0.9, a) / quantile(0.9, b)", FIVE_PERCENT, ""));
    EXPECT(!is_cut("max_over_time((a / b)[1h:1m])", "", ""));
    EXPECT(!is_cut("topk(scalar(b), a)", "", ""));
    EXPECT(!is_cut("a / b", "\"requirements\": {\"max_latency_ms\": 100}", ""));
    EXPECT(!is_cut("a / b", "", "\"deployment_capabilities\": {\"raw_data_retained\": false}"));
    EXPECT(!is_cut("a / b", "",
                   "\"deployment_capabilities\": {\"query_time_results_retained\": true}"));
}

static const char *random_selector(Random *random) {
    const char *metric = PICK(random, "a", "b", "c", "d", "e", "f", "r0", "r1", "r2", "r3");
    return test_format("%s%s", metric, PICK(random, "", "", "{job='x'}", "{pod!='y'}"));
}

static const char *random_query(Random *random, int depth) {
    const char *by = PICK(random, "", "job", "job, pod"), *range = PICK(random, "5m", "5m", "2h");
    const char *first = depth ? random_query(random, depth - 1) : random_selector(random);
    if (!depth) {
        switch (random_below(random, 5)) {
        case 0: return first;
        case 1: return test_format("quantile_over_time(0.9, %s[%s])", first, range);
        case 2: return test_format("max by (%s) (%s)", by, first);
        default: return test_format("sum by (%s) (rate(%s[%s]))", by, first, range);
        }
    }
    switch (random_below(random, 8)) {
    case 0: return test_format("%s by (%s) (%s)", PICK(random, "sum", "max", "count"), by, first);
    case 1: return test_format("(%s) %s", first, PICK(random, "> 1", "or vector(0)", "- time()"));
    case 2:
        return random_below(random, 3) ? first : test_format("avg_over_time((%s)[1h:1m])", first);
    default: {
        const char *second = random_query(random, (int)random_below(random, (uint32_t)depth));
        return test_format("(%s) %s (%s)", first, PICK(random, "/", "/", "+", "and", "or"), second);
    }
    }
}

/* Rules write r0 to r3, in chains and in cycles. */
static const char *write_random_folder(Random *random) {
    Text entries = {0}, rules = {0};
    for (int i = 0; i < 10; i++) {
        const char *more = random_below(random, 6) ? "" : FIVE_PERCENT;
        text_format(&entries, "%s%s", i ? ", " : "",
                    entry(random_query(random, (int)random_below(random, 3)), more));
    }
    text_format(&entries, ", %s", entry("a +", ""));
    if (!random_below(random, 3))
        text_format(&entries, ", %s",
                    entry(test_format("histogram_count(%s)", random_selector(random)), ""));
    text_add(&rules, "groups:\n- name: g\n  rules:\n");
    for (int i = 0; i < 5; i++) {
        text_format(&rules, "  - record: r%u\n", random_below(random, 4));
        text_format(&rules, "    expr: \"%s\"\n",
                    random_query(random, (int)random_below(random, 2)));
    }
    test_write_file("in/rules.yml", text_string(&rules));
    test_write_file("in/w.json",
                    workload_of(text_string(&entries),
                                "\"data_workload\": {\"default_source\": {\"series_count\": 500, "
                                "\"sample_interval\": \"1s\", \"distinct_values_per_label\": "
                                "{\"job\": 5, \"pod\": 50}}}"));
    text_free(&entries);
    text_free(&rules);
    return test_scratch_path("in");
}

static const Value *plan(const char *path, uint32_t part_queries, Arena *arena) {
    Workload workload = read_workload(path);
    PlanOptions options = plan_options_default();
    options.search.gap = 0;
    Text text = {0};
    Error error = {0};
    if (part_queries) {
        Team alone = {0};
        SplitOptions how = {FORMAT_JSON, .part_queries = part_queries};
        Split *split = split_plan(&workload, &options, how, &alone, &error);
        if (split) split_write(split, &text), split_free(split);
        VECTOR_FREE(&alone.phases);
    } else {
        Planning *planning = planning_begin(&workload, &options);
        if (planning_finish(planning, &error)) planning_write(planning, FORMAT_JSON, &text);
        planning_free(planning);
    }
    EXPECT_TEXT(error.message, "");
    const Value *root = NULL;
    Source source = {text_string(&text), text.length, {"plan", 1, 1}};
    EXPECT(json_parse(&source, (JsonOptions){0}, arena, &root, &error));
    text_free(&text);
    workload_free(&workload);
    return root;
}

static bool are_alike(const Value *a, const Value *b);

/* Nodes and assumptions come in another order. */
static bool have_alike_children(const Value *a, const Value *b) {
    bool any_order = a->key && !a->is_item &&
                     (strcmp(a->key, "nodes") == 0 || strcmp(a->key, "assumptions") == 0);
    const Value *other = b->first;
    FOR_EACH_CHILD(child, a) {
        if (any_order)
            for (other = b->first; other && !are_alike(child, other);) other = other->next;
        if (!other || !are_alike(child, other)) return false;
        other = other->next;
    }
    return true;
}

static bool are_alike(const Value *a, const Value *b) {
    if (a->kind != b->kind || a->count != b->count) return false;
    if (a->kind == VALUE_NUMBER)
        return fabs(strtod(a->text, NULL) - strtod(b->text, NULL)) <=
               1e-9 * fabs(strtod(a->text, NULL));
    return a->text ? strcmp(a->text, b->text) == 0 : have_alike_children(a, b);
}

TEST(random_workloads_get_the_same_plan_in_parts) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        const char *path = write_random_folder(&(Random){seed});
        Arena arena = {0};
        const Value *whole = plan(path, 0, &arena), *parts = plan(path, 1 + seed % 8, &arena);
        FOR_EACH_CHILD(member, whole) {
            const Value *other = value_get(parts, member->key);
            EXPECT_THAT(other && are_alike(member, other), "seed %d: %s differs", (int)seed,
                        member->key);
        }
        arena_free(&arena);
    }
}

TEST(sql_gets_the_same_plan_from_the_trees_of_the_census) {
    if (test_skips(sql_unavailable())) return;
    const char *path = SOURCE_ROOT "/corpus/sql-tenant-counts.json";
    Workload workload = read_workload(path);
    PlanOptions options = plan_options_default();
    Team alone = {0};
    Census census = census_take(&workload, &options, &alone);
    Arena arena = {0};
    Ir ir;
    ir_init(&ir);
    /* A part would silently parse the text of a tree that does not decode. */
    for (uint32_t i = 0; i < workload.queries.count; i++)
        EXPECT(census.trees && census.trees[i] &&
               tree_decode(&ir, &arena, workload.queries.items[i].text, census.trees[i]));
    ir_free(&ir);
    census_free(&census);
    VECTOR_FREE(&alone.phases);
    workload_free(&workload);

    EXPECT(are_alike(plan(path, 0, &arena), plan(path, 1, &arena)));
    arena_free(&arena);
}

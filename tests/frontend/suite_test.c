/* The queries of Prometheus's own tests. */
#include "tests/frontend/lowering.h"

#include <yajl/yajl_tree.h>

static void for_each_query(const char *file, void (*check)(const char *query)) {
    const char *path = test_shared_path(test_format("corpora/promql-suite/%s", file));
    if (!path) return;
    size_t count = 0;
    for (const char *line = test_read_file(path); *line; count++) {
        size_t length = strcspn(line, "\n");
        yajl_val object = yajl_tree_parse(test_format("%.*s", (int)length, line), NULL, 0);
        yajl_val query = yajl_tree_get(object, (const char *[]){"query", NULL}, yajl_t_string);
        CHECK(query);
        check(query->u.string);
        yajl_tree_free(object);
        line += length + (line[length] == '\n');
    }
    EXPECT(count > 100);
}

static void expect_lowered(const char *query) {
    const char *outcome = reprint(query);
    EXPECT_THAT(!is_refusal(outcome), "%s: %s", query, outcome);
}

static void expect_refused(const char *query) {
    EXPECT_THAT(is_refusal(reprint(query)), "%s is accepted", query);
}

/* These parse in Prometheus, but fail on evaluation whatever the request. */
static bool has_impossible_range(const char *query) {
    static const char *const queries[] = {
        "foo[-2^2]", "foo[0+-2^2]", "foo[-step()]", "foo[  -  step  (  )  ]", "foo[-range()]",
        /* range() is 0 in an instant query, and a range query cannot give a range vector. */
        "foo[range()]", "foo[2m/range()]"};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        if (strcmp(query, queries[i]) == 0) return true;
    return false;
}

static void expect_lowered_or_experimental(const char *query) {
    PromqlRequest request = {.step_ms = 10000, .span_ms = strstr(query, "range()") ? 60000 : 0};
    const char *outcome = reprint_for(query, request);
    if (strstr(outcome, "a range query must give"))
        outcome = reprint_for(query, (PromqlRequest){.step_ms = request.step_ms});
    bool is_invalid = is_refusal(outcome) && !strstr(outcome, "experimental");
    EXPECT_THAT(is_invalid == has_impossible_range(query), "%s: %s", query, outcome);
}

TEST(suite_valid) { for_each_query("valid.jsonl", expect_lowered); }
TEST(suite_invalid) { for_each_query("invalid.jsonl", expect_refused); }
TEST(suite_experimental) { for_each_query("experimental.jsonl", expect_lowered_or_experimental); }

#include "tests/frontend/lowering.h"

#include "tests/support/same_tree.h"

const char *reprint_for(const char *query, PromqlRequest request) {
    Ir ir;
    ir_init(&ir);
    Arena arena = {0};
    Text text = {0};
    PromqlError error;
    const Node *tree = promql_lower(&ir, &arena, query, request, &error);
    if (tree) {
        promql_print(&ir, tree, &text);
        const Node *again = promql_lower(&ir, &arena, text_string(&text), INSTANT, &error);
        EXPECT_THAT(again && same_tree(tree, again), "%s\nprints as another query:\n%s", query,
                    text_string(&text));
    } else {
        text_format(&text, "error at %zu: %s", error.offset, error.message);
    }
    const char *outcome = test_format("%s", text_string(&text));
    text_free(&text);
    arena_free(&arena);
    ir_free(&ir);
    return outcome;
}

void expect_examples(const char *(*outcome)(const char *query), const Example *examples,
                     size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *actual = outcome(examples[i].query);
        EXPECT_THAT(strcmp(actual, examples[i].expected) == 0, "%s\n   gives: %s\nexpected: %s",
                    examples[i].query, actual, examples[i].expected);
    }
}

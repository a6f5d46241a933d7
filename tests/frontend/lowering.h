/* Lowers a query and gives the outcome as text, which lasts until the test ends. */
#pragma once

#include "frontend/promql/promql.h"
#include "tests/support/test.h"

#define INSTANT ((PromqlRequest){0})

/* The printed tree, or "error at OFFSET: MESSAGE". Expects the print to lower to the same tree. */
const char *reprint_for(const char *query, PromqlRequest request);
static inline const char *reprint(const char *query) { return reprint_for(query, INSTANT); }

static inline bool is_refusal(const char *outcome) { return strncmp(outcome, "error at ", 9) == 0; }

typedef struct {
    const char *query, *expected;
} Example;

#define UNCHANGED(query)                                                                           \
    { (query), (query) }

void expect_examples(const char *(*outcome)(const char *query), const Example *examples,
                     size_t count);

#define EXPECT_EXAMPLES(outcome, ...)                                                              \
    expect_examples((outcome), (const Example[]){__VA_ARGS__},                                     \
                    sizeof((const Example[]){__VA_ARGS__}) / sizeof(Example))

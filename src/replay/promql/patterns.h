/* Label tests and their regular expressions. A dashboard's `${variable}` stands for that very text,
 * in a pattern as in an equality, and as a value it matches any pattern that has none. */
#pragma once

#include "replay/promql/labels.h"

/* NULL if it cannot be compiled. It matches whole values only. */
Pattern *pattern_compile(const char *source, size_t length);
void pattern_free(Pattern *pattern);

/* The same, but compiled once, and freed with the store. */
Pattern *pattern_of(Store *store, Symbol text);

/* False if PCRE2 gives up. Threads may share the pattern in this call alone. */
bool pattern_decides(const Pattern *pattern, const char *value, bool *matches);

/* False if the pattern does not match. Otherwise adds `replacement`, with $1, ${1} and $name. */
bool pattern_replace(Store *store, Pattern *pattern, Symbol value, Symbol replacement, Text *text);

/* Fails if a pattern among the set of label tests cannot be compiled. */
bool tests_prepare(Store *store, TermId tests, Error *error);

bool value_passes_test(Store *store, Symbol value, TermId test);
bool key_passes_tests(Store *store, uint32_t key, TermId tests);

/* Adds some text that the pattern is likely to match, with `filler` for each `.*` and `.+`. */
void pattern_add_example(const char *pattern, const char *filler, Random *random, Text *text);

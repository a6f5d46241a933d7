/* An export, made in memory. */
#pragma once

#include "report/export/export.h"
#include "tests/support/test.h"

typedef struct {
    Workload workload;
    InputOptions input;
    RuleSet rules;
    Export export;
} Example;

typedef struct {
    ExportOptions options;
    bool stores_for_free; /* so that whatever may be shared is */
} Terms;

Example *example_of_path(const char *path, Terms terms);
Example *example_of(const char *yaml, Terms terms);
void example_free(Example *example);

/* A rule file with just these groups, with the changes or without. They must come from one file. */
const char *example_file(const Example *example, uint32_t first, uint32_t count, bool is_changed);

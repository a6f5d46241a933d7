/* A file for `promtool test rules`, with generated series for whatever some groups select. */
#pragma once

#include "tests/export/example.h"

typedef enum {
    DATA_RICH,     /* with gaps, restarts, and series that come and go */
    DATA_JOINABLE, /* the same, but any one label tells a selector's series apart */
    DATA_SINGLE,   /* the same, but with one series for each selector */
    DATA_BARE,     /* the same, but with just the labels asked for, and constant gauges */
    DATA_STEADY,   /* results do not change, so a stale one is as good */
} Data;

/* Its path. It runs tried.yml, and expects nothing of any rule. */
const char *unit_test_for(const Example *example, uint32_t first, uint32_t count, Data data,
                          uint64_t seed);

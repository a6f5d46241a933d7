/* The files that hold generated queries. */
#pragma once

#include "bench/generate/generate.h"

const char *form_extension(Form form);

/* One of the recipe's workloads, if they are small, or else one of its files. A workload file is
 * one line, so that JSON Lines can hold it too. */
void form_write_queries(const Recipe *recipe, uint64_t number, Text *text);

/* For forms that have no place for facts or for targets. */
void form_write_facts(const Recipe *recipe, Text *text);
void form_write_accuracy(Text *text);

/* What /metrics would serve of the sources: ten series for each query. */
void form_write_scrape(const Recipe *recipe, Text *text);

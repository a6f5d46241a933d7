/* summary.csv: one row per workload. */
#pragma once

#include "cluster/outcome.h"

void summary_csv_add_header(Text *text);
void summary_csv_add_row(const char *id, const Outcome *outcome, Text *text);

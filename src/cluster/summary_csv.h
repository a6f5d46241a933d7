/* summary.csv: one row per workload. */
#pragma once

#include "cluster/outcome.h"

void summary_csv_add_header(Text *text);

/* All but the last column, which differs from run to run. */
void summary_csv_add_row(const char *id, const Outcome *outcome, Text *text);
void summary_csv_end_row(bool reused, Text *text);

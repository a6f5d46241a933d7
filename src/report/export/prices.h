/* What plain Prometheus pays. It shares nothing: each occurrence of an expression is evaluated,
 * and a result reaches another rule only by being written, stored and read back. */
#pragma once

#include "cost/costs.h"

/* For a recorded series. These are assumptions, where the cost model has no figure. */
enum { RETENTION_DAYS = 15, SERIES_BYTES = 3072, APPEND_OPERATIONS = 1000 };
enum { RULE_OPERATIONS = 50000 }; /* to parse a rule's query and commit its result */

/* A cost here is in dollars for one evaluation. */
typedef struct {
    Costs costs;
    double *as_written; /* per group, with all its inputs */
    double *series;     /* per group: how many recording it would add */
} Prices;

Prices prices_estimate(const Memo *memo, CostModel model);
void prices_free(Prices *prices);

/* Without its inputs. */
double price_of_operator(const Prices *prices, CandidateId candidate);

/* With what its series cost until the next evaluation. */
double price_of_recording(const Prices *prices, GroupId result, int64_t interval_ms);

double price_of_reading(const Prices *prices, GroupId result, bool drops_labels);

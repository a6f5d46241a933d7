/* Lets a user see inside a planning; see docs/explain.md. Formats are text and JSON. */
#pragma once

#include "pipeline/planning.h"

/* Each of these needs a finished planning that ran Stage 3. */

/* Why one query, or each one if `query` is NO_INDEX, is planned as it is. */
void explain_queries(Planning *planning, uint32_t query, Format format, Text *text);

/* Lists up to `limit` DAGs. False if one beats the plan by more than the gap, or fails validation.
 */
bool explain_dags(Planning *planning, uint32_t limit, Format format, Text *text);

/* The memo after each step, and the candidates that the plan took. */
void explain_memo(Planning *planning, Format format, Text *text);

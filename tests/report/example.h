/* Examples are written in the short settings of tests/planner/input.h. */
#pragma once

#include "report/explain.h"
#include "tests/optimality/trial.h"

/* Settings on one or more lines. Ends the tests if they cannot be planned. */
Trial *trial_of_settings(const char *settings);

/* The strings below last until the running test ends. */

/* The page for one query, counted from 1, or for all with 0. */
const char *page_of(const char *settings, uint32_t query);

/* The same with its line breaks and indents as single spaces. */
const char *words_of(const char *settings, uint32_t query);

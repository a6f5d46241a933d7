/* The text of intervals: '5 minutes', '1h 30m', '1 day 02:00:00'. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* A day counts as 24 hours. */
typedef struct {
    double months, milliseconds;
} Interval;

/* False for whatever it does not understand, which may still be an interval. */
bool interval_parse(const char *text, Interval *interval);

/* The singular, if the word is a unit's singular or plural in either case; else NULL. */
const char *interval_unit(const char *word, size_t length);

/* One spelling for each count of one unit. Other intervals stay as they are. */
const char *interval_normalize(const char *text, Arena *arena);

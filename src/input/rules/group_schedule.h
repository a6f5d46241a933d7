/* When the rules of a group are evaluated. */
#pragma once

#include "input/input.h"
#include "input/value.h"

/* The times are those that the queries are given, which a delay puts before the clock's. */
bool group_schedule_read(const Value *group, const InputOptions *options, Schedule *schedule,
                         Error *error);

/* A duration such as "5m", or a number of seconds. An absent or empty one leaves the result. */
bool value_seconds_or_duration(const Value *value, bool may_be_negative, int64_t *milliseconds,
                               Error *error);

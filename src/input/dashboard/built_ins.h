/* Grafana's own variables: $__interval, $__range, $__from and their kin. */
#pragma once

#include "input/dashboard/expand.h"

/* False, having written nothing, if the reference is to none of them. `rest` follows it. */
bool built_in_expand(Expansion *expansion, const Reference *reference, Slice *rest);

void built_in_write_interval(Expansion *expansion, int64_t milliseconds);
void built_in_write_number(Expansion *expansion, double number);

typedef enum { MOMENT_FROM, MOMENT_TO } Moment;

/* An end of the time range in SQL, relative to now(), as a timestamp or as seconds. */
void built_in_write_timestamp(Expansion *expansion, Moment moment);
void built_in_write_epoch(Expansion *expansion, Moment moment);

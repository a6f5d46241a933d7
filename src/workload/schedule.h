/* When a query is evaluated. Times are milliseconds since the epoch. */
#pragma once

#include "base/hash.h"

typedef enum {
    SCHEDULE_INTERVAL, /* every interval_ms; at phase_ms if has_phase */
    SCHEDULE_TIMES,    /* at each of `times` */
    SCHEDULE_RATE,     /* at unknown moments, `requests` times a second */
    SCHEDULE_ONCE,     /* `requests` times in one batch; at times[0] if time_count is 1 */
} ScheduleKind;

typedef struct {
    ScheduleKind kind;
    bool has_phase;
    bool unpredictable; /* not known in advance, so nothing can be kept ready for it */
    bool has_known_at;
    int64_t interval_ms, phase_ms;
    int64_t step_ms, span_ms; /* a range query: span / step + 1 evaluations a request; else 0 */
    int64_t known_at_ms;      /* when the query became known */
    double requests;
    const int64_t *times; /* ascending, without repeats */
    uint32_t time_count;
    /* A rule group or a dashboard. Without a phase, only queries of one cohort share their moments.
     */
    const char *cohort;
    double idle_share; /* of the time, in which no request is made: a dashboard off screen */
    /* Whenever a range query is asked, its steps are moved back onto multiples of step_ms. */
    bool aligns_steps;
    int64_t delay_ms; /* how long after its evaluation time a request is made */
} Schedule;

static inline bool schedule_moves_steps(const Schedule *schedule) {
    return schedule->aligns_steps && schedule->span_ms > 0;
}

static inline int64_t schedule_step_count(const Schedule *schedule) {
    return schedule->span_ms ? schedule->span_ms / schedule->step_ms + 1 : 1;
}

/* The largest width that divides every evaluation time, or 0 where the times are unknown. */
int64_t schedule_grid_ms(const Schedule *schedule);

/* Requests that do not repeat are spread over `horizon_seconds`. */
double schedule_requests_per_second(const Schedule *schedule, double horizon_seconds);

/* How long before its first request the query is known: the most history that a state built for
 * it can hold. INT64_MAX in a steady state, and negative if it is not known in advance. */
int64_t schedule_notice_ms(const Schedule *schedule);

/* Equal for schedules that fall on the same moments. */
Hash schedule_hash(const Schedule *schedule);

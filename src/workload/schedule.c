#include "workload/schedule.h"

#include "base/duration.h"

#include <math.h>

int64_t schedule_grid_ms(const Schedule *schedule) {
    if (schedule_moves_steps(schedule)) return schedule->step_ms;
    int64_t grid = 0;
    if (schedule->kind == SCHEDULE_INTERVAL && schedule->has_phase)
        grid = greatest_common_divisor(schedule->interval_ms, schedule->phase_ms);
    for (uint32_t i = 0; i < schedule->time_count; i++)
        grid = greatest_common_divisor(grid, schedule->times[i]);
    return grid && schedule->span_ms ? greatest_common_divisor(grid, schedule->step_ms) : grid;
}

static double requests_while_active(const Schedule *schedule, double horizon_seconds) {
    if (schedule->kind == SCHEDULE_INTERVAL) return 1000 / (double)schedule->interval_ms;
    if (schedule->kind == SCHEDULE_RATE) return schedule->requests;
    if (schedule->kind == SCHEDULE_ONCE) return schedule->requests / horizon_seconds;
    double first_to_last = (double)(schedule->times[schedule->time_count - 1] - schedule->times[0]);
    return schedule->time_count / fmax(horizon_seconds, first_to_last / 1000);
}

double schedule_requests_per_second(const Schedule *schedule, double horizon_seconds) {
    return requests_while_active(schedule, horizon_seconds) * (1 - schedule->idle_share);
}

int64_t schedule_notice_ms(const Schedule *schedule) {
    if (schedule->unpredictable) return -1;
    if (!schedule->has_known_at || !schedule->time_count) return INT64_MAX;
    return schedule->times[0] - schedule->known_at_ms;
}

Hash schedule_hash(const Schedule *schedule) {
    int64_t interval = schedule->interval_ms;
    int64_t phase =
        schedule->has_phase ? (schedule->phase_ms % interval + interval) % interval : -1;
    Hash times = hash_bytes(schedule->times, schedule->time_count * sizeof(int64_t));
    /* A known phase fixes the moments, unless requests come only while someone is looking. */
    if (schedule->cohort && (!schedule->has_phase || schedule->idle_share > 0))
        times = hash_combine(times, hash_string(schedule->cohort));
    return HASH_WORDS(schedule->kind, schedule->delay_ms, number_bits(schedule->idle_share),
                      schedule_moves_steps(schedule), interval, phase,
                      schedule->span_ms ? schedule->step_ms : 0, schedule->span_ms,
                      schedule_notice_ms(schedule), number_bits(schedule->requests),
                      HASH_PARTS(times));
}

#include "replay/times.h"

#include <time.h>

enum { REQUEST_COUNT = 3, INNER_STEPS = 2, MOST_CONSECUTIVE_STEPS = 64 };

/* A year from 2027 on, so that any hour, weekday and month comes up. */
#define USUAL_PERIOD ((Span){INT64_C(1800000000000), INT64_C(1831536000000)})
#define USUAL_GAP_MS 60000

static int64_t random_time(Span period, Random *random) {
    return period.until_ms -
           (int64_t)(random_next(random) % (uint64_t)MAX(period.until_ms - period.after_ms, 1));
}

/* One time in four is on a whole minute or right beside one. */
static int64_t awkward_time(Span period, Random *random) {
    int64_t time = random_time(period, random);
    return random_below(random, 4) ? time : floor_to(time, 60000) + random_below(random, 3) - 1;
}

static IntegerVector choose_ends(const Schedule *schedule, Span period, Sampling sampling,
                                 Random *random) {
    IntegerVector ends = {0};
    bool is_given = period.after_ms != ALL_TIME.after_ms;
    int64_t gap = schedule->kind == SCHEDULE_INTERVAL ? schedule->interval_ms : USUAL_GAP_MS;
    int64_t time = awkward_time(is_given ? period : USUAL_PERIOD, random);
    for (uint32_t i = 0; i < (sampling == SAMPLING_FEWEST ? 1 : REQUEST_COUNT); i++) {
        if (schedule->time_count) {
            VECTOR_PUSH(&ends, schedule->times[random_below(random, schedule->time_count)]);
            continue;
        }
        if (schedule->kind == SCHEDULE_INTERVAL && schedule->has_phase)
            time = floor_to(time - schedule->phase_ms, gap) + schedule->phase_ms;
        VECTOR_PUSH(&ends, time);
        time -= gap * (sampling == SAMPLING_CONSECUTIVE || !i ? 1 : 2 + random_below(random, 5));
        if (schedule->kind != SCHEDULE_INTERVAL) time += random_below(random, 1000);
    }
    integers_make_set(&ends);
    return ends;
}

static void add_request(Requests *requests, const Schedule *schedule, int64_t end,
                        Sampling sampling, Random *random) {
    int64_t step = schedule->span_ms ? schedule->step_ms : 1, last = schedule->span_ms / step;
    QueryRequest request = {.clock.now_ms = end + schedule->delay_ms,
                            .first_time = requests->times.count};
    if (schedule_moves_steps(schedule)) end = floor_to(end, step);
    request.clock.start_ms = end - last * step;
    request.clock.end_ms = end;
    IntegerVector steps = {0};
    if (sampling == SAMPLING_CONSECUTIVE) {
        for (int64_t i = 0; i <= last && i < MOST_CONSECUTIVE_STEPS; i++) VECTOR_PUSH(&steps, i);
    } else {
        VECTOR_PUSH(&steps, 0);
        VECTOR_PUSH(&steps, last);
        for (int i = 0; sampling == SAMPLING_SPREAD && i < INNER_STEPS; i++)
            VECTOR_PUSH(&steps, random_time((Span){0, last}, random));
        integers_make_set(&steps);
    }
    for (uint32_t i = steps.count; i-- > 0;)
        VECTOR_PUSH(&requests->times, end - steps.items[i] * step);
    request.time_count = steps.count;
    request.share = steps.count / (double)(last + 1);
    VECTOR_PUSH(&requests->list, request);
    VECTOR_FREE(&steps);
}

Requests requests_choose(const Schedule *schedule, Span period, Sampling sampling, Random *random) {
    Requests requests = {0};
    IntegerVector ends = choose_ends(schedule, period, sampling, random);
    for (uint32_t i = 0; i < ends.count; i++)
        add_request(&requests, schedule, ends.items[i], sampling, random);
    VECTOR_FREE(&ends);
    return requests;
}

void requests_free(Requests *requests) {
    VECTOR_FREE(&requests->list);
    VECTOR_FREE(&requests->times);
}

TimeName time_name(int64_t time_ms) {
    TimeName name;
    time_t seconds = floor_to(time_ms, 1000) / 1000;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t length = strftime(name.text, sizeof name.text, "%Y-%m-%dT%H:%M:%S", &parts);
    int milliseconds = (int)(time_ms - seconds * 1000);
    if (milliseconds)
        snprintf(name.text + length, sizeof name.text - length, ".%03dZ", milliseconds);
    else
        snprintf(name.text + length, sizeof name.text - length, "Z");
    return name;
}

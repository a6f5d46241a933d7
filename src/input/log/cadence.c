#include "input/log/cadence.h"

#include "base/duration.h"
#include "base/vector.h"

#include <math.h>

enum { KEPT_MOMENTS = 64 };

/* How far a gap may be from the usual one, and the requests exceed an interval's, as a share. */
#define JITTER 0.25

void cadence_add(Cadence *cadence, int64_t time_ms) {
    if (!cadence->requests++) cadence->earliest_ms = time_ms;
    cadence->lattice_ms =
        greatest_common_divisor(time_ms - cadence->earliest_ms, cadence->lattice_ms);
    cadence->earliest_ms = MIN(cadence->earliest_ms, time_ms);

    Moment *moments = cadence->latest.items;
    uint32_t count = cadence->latest.count, place = count;
    if (count == KEPT_MOMENTS && time_ms < moments[0].time_ms) return;
    while (place && moments[place - 1].time_ms > time_ms) place--;
    if (place && moments[place - 1].time_ms == time_ms) {
        moments[place - 1].requests++;
        return;
    }
    if (count == KEPT_MOMENTS) {
        memmove(moments, moments + 1, --place * sizeof *moments);
    } else {
        VECTOR_PUSH(&cadence->latest, (Moment){0});
        moments = cadence->latest.items;
        memmove(moments + place + 1, moments + place, (count - place) * sizeof *moments);
    }
    moments[place] = (Moment){time_ms, 1};
}

int64_t cadence_length_ms(const Cadence *cadence) {
    return VECTOR_LAST(&cadence->latest).time_ms - cadence->earliest_ms;
}

/* People choose round intervals, so the roundest one within the error is the likeliest. */
static int64_t roundest_near(double interval_ms, double error_ms) {
    static const int64_t units[] = {3600000, 300000, 60000, 5000, 1000, 100};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        int64_t rounded = llround(interval_ms / (double)units[i]) * units[i];
        if (rounded && fabs((double)rounded - interval_ms) <= error_ms) return rounded;
    }
    return llround(interval_ms);
}

/* The gap between most of the latest moments, or 0 if they keep to none. */
static int64_t usual_gap_ms(const Cadence *cadence, bool is_rule) {
    int64_t gaps[KEPT_MOMENTS];
    uint32_t count = cadence->latest.count - 1;
    for (uint32_t i = 0; i < count; i++)
        gaps[i] = cadence->latest.items[i + 1].time_ms - cadence->latest.items[i].time_ms;
    qsort(gaps, count, sizeof *gaps, compare_integers);
    int64_t median = gaps[(count - 1) / 2];
    double near = 0, sum = 0, farthest = 0;
    for (uint32_t i = 0; i < count; i++) {
        double distance = fabs((double)(gaps[i] - median));
        if (distance > JITTER * (double)median) continue;
        near++;
        sum += (double)gaps[i];
        farthest = fmax(farthest, distance);
    }
    /* Where every gap is a multiple of the median, the longer ones are missed turns. */
    bool is_regular = near >= 2 && (3 * near >= 2 * count || cadence->lattice_ms == median);
    if (!is_regular && !is_rule) return 0;
    /* A client that drifts can repeat an odd gap by chance, but not often. */
    if (farthest == 0 && (is_rule || near >= 4 || median % 1000 == 0)) return median;
    return roundest_near(sum / near, 2 * farthest / near + 0.01 * (double)median);
}

static double requests_per_moment(const Cadence *cadence) {
    uint64_t requests = 0;
    for (uint32_t i = 0; i < cadence->latest.count; i++)
        requests += cadence->latest.items[i].requests;
    return (double)requests / cadence->latest.count;
}

/* Returns false if the requests are more than one interval can stand for. */
static bool fit_interval(const Cadence *cadence, CadenceContext context, Schedule *schedule) {
    int64_t interval = usual_gap_ms(cadence, context.is_rule), length = cadence_length_ms(cadence);
    if (!interval || interval > LONGEST_DURATION_MS) return false;
    if (!context.is_rule) {
        /* Requests for one moment have one answer, unless aligning has moved them there. */
        double requests =
            (double)cadence->requests / (schedule->aligns_steps ? 1 : requests_per_moment(cadence));
        double turns = round((double)length / (double)interval) + 1;
        if (requests > (1 + JITTER) * turns) return false;
        turns = fmax(turns, floor((double)context.log_length_ms / (double)interval));
        schedule->idle_share = fmax(0, 1 - requests / turns);
    }
    schedule->kind = SCHEDULE_INTERVAL;
    schedule->interval_ms = interval;
    schedule->has_phase = cadence->lattice_ms % interval == 0;
    if (schedule->has_phase)
        schedule->phase_ms = (cadence->earliest_ms % interval + interval) % interval;
    return true;
}

void cadence_infer(const Cadence *cadence, CadenceContext context, Schedule *schedule) {
    double requests = (double)cadence->requests;
    if (cadence->latest.count == 1) {
        schedule->kind = SCHEDULE_ONCE;
        schedule->requests = requests;
        schedule->unpredictable = !context.is_rule;
        return;
    }
    int64_t grid = greatest_common_divisor(cadence->earliest_ms, cadence->lattice_ms);
    schedule->aligns_steps = schedule->step_ms && grid % schedule->step_ms == 0;
    if (fit_interval(cadence, context, schedule)) return;

    /* There is one gap fewer than there are moments. */
    double moments = requests / requests_per_moment(cadence);
    double length_ms = (double)cadence_length_ms(cadence) * moments / (moments - 1);
    schedule->kind = SCHEDULE_RATE;
    schedule->requests = 1000 * requests / fmax(length_ms, (double)context.log_length_ms);
}

void cadence_free(Cadence *cadence) { VECTOR_FREE(&cadence->latest); }

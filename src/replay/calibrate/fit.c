#include "replay/calibrate/fit.h"

#include <math.h>

enum { STEPS = 2000 };

static double predicted(const OperatorTiming *timing, const Observation *observation) {
    double nanoseconds = 0;
    for (size_t i = 0; i < TIMING_FIGURE_COUNT; i++)
        nanoseconds += timing->figures[i] * observation->amounts.figures[i];
    return nanoseconds;
}

/* Times span six decades, so what counts is the ratio of each to its prediction: this minimises the
 * Itakura-Saito divergence, by multiplicative steps, which keep every figure positive. */
OperatorTiming fit_timing(const Observations *observations) {
    OperatorTiming timing = {0};
    /* Figures that the runs cannot tell apart start with, and so keep, equal shares of the time. */
    for (size_t i = 0; i < TIMING_FIGURE_COUNT; i++) {
        double shares = 0;
        for (uint32_t at = 0; at < observations->count; at++)
            shares +=
                observations->items[at].amounts.figures[i] / observations->items[at].nanoseconds;
        timing.figures[i] = shares > 0 ? observations->count / shares : 0;
    }
    for (int step = 0; step < STEPS; step++) {
        double wanted[TIMING_FIGURE_COUNT] = {0}, given[TIMING_FIGURE_COUNT] = {0};
        for (uint32_t at = 0; at < observations->count; at++) {
            const Observation *observation = &observations->items[at];
            double prediction = predicted(&timing, observation);
            for (size_t i = 0; i < TIMING_FIGURE_COUNT; i++) {
                double share = observation->amounts.figures[i] / prediction;
                given[i] += share;
                wanted[i] += share * observation->nanoseconds / prediction;
            }
        }
        for (size_t i = 0; i < TIMING_FIGURE_COUNT; i++)
            timing.figures[i] =
                given[i] > 0 ? fmax(timing.figures[i] * sqrt(wanted[i] / given[i]), 1e-9) : 0;
    }
    return timing;
}

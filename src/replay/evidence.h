/* Tells a sketch that fails more often than promised from one that was unlucky.
 *
 * The values of a round share their sketches' seed, so only whole rounds are independent. Each
 * gives a failure rate from 0 to 1 whose mean is at most the promised δ. By Hoeffding's inequality,
 * n such rates average m > δ with a chance of at most exp(-n KL(m, δ)). */
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    double total_rate;
    uint32_t rounds;
} Evidence;

static inline void evidence_add(Evidence *evidence, double failures, double trials) {
    if (trials <= 0) return;
    evidence->total_rate += failures / trials;
    evidence->rounds++;
}

static inline double evidence_rate(Evidence evidence) {
    return evidence.rounds ? evidence.total_rate / evidence.rounds : 0;
}

/* A bound on the chance of so many failures if the promise holds: 1 if they are no more than it
 * allows. */
static inline double evidence_chance(Evidence evidence, double promised) {
    double rate = evidence_rate(evidence);
    if (rate <= promised) return 1;
    if (promised <= 0) return 0;
    double divergence = rate * log(rate / promised) +
                        (rate < 1 ? (1 - rate) * log((1 - rate) / (1 - promised)) : 0);
    return exp(-(double)evidence.rounds * divergence);
}

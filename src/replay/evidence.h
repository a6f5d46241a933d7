/* Tells a sketch that fails more often than promised from one that was unlucky.
 *
 * The values of a round share their sketches' seed, so only whole rounds are independent. Each
 * gives a failure rate x from 0 to 1, whose mean is at most δ if the promise holds. A gambler who
 * stakes a share s of their wealth on each round multiplies it by 1 - s + s x / δ, and expects no
 * gain. By Ville's inequality, the chance that the wealth ever grows w-fold is at most 1 / w,
 * however often one looks. Several stakes are averaged, as the best one depends on the true rate.
 */
#pragma once

#include <math.h>
#include <stdint.h>

enum { STAKE_COUNT = 4 };

/* Zeroed but for `promised`, it is ready. */
typedef struct {
    double promised;
    double total_rate;
    uint32_t rounds;
    double log_wealth[STAKE_COUNT];
} Evidence;

static inline void evidence_add(Evidence *evidence, double failures, double trials) {
    static const double stakes[STAKE_COUNT] = {0.02, 0.1, 0.4, 0.9};
    if (trials <= 0) return;
    double rate = failures / trials, odds = rate > 0 ? rate / evidence->promised : 0;
    evidence->total_rate += rate;
    evidence->rounds++;
    for (int i = 0; i < STAKE_COUNT; i++) evidence->log_wealth[i] += log1p(stakes[i] * (odds - 1));
}

static inline double evidence_rate(const Evidence *evidence) {
    return evidence->rounds ? evidence->total_rate / evidence->rounds : 0;
}

/* A bound on the chance of such failures if the promise holds; 1 if they give no cause for doubt.
 */
static inline double evidence_chance(const Evidence *evidence) {
    double wealth = 0;
    for (int i = 0; i < STAKE_COUNT; i++) wealth += exp(evidence->log_wealth[i]) / STAKE_COUNT;
    return fmin(1 / wealth, 1);
}

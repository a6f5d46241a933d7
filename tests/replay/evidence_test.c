#include "replay/evidence.h"

#include "base/random.h"
#include "tests/support/test.h"

/* The least chance that the test ever gives, over rounds whose values all fail together. */
static double least_chance(double true_rate, double promised, Random *random) {
    Evidence evidence = {.promised = promised};
    double least = 1;
    for (int round = 0; round < 250; round++) {
        evidence_add(&evidence, random_fraction(random) < true_rate ? 100 : 0, 100);
        least = fmin(least, evidence_chance(&evidence));
    }
    return least;
}

TEST(a_sketch_that_fails_as_often_as_promised_is_not_convicted) {
    Random random = {1};
    for (int i = 0; i < 1000; i++) EXPECT(least_chance(0.01, 0.01, &random) > 1e-7);
}

TEST(one_that_fails_far_more_often_is) {
    Random random = {1};
    for (int i = 0; i < 100; i++) EXPECT(least_chance(0.2, 0.01, &random) < 1e-7);
}

TEST(one_failure_breaks_a_promise_that_cannot_fail) {
    Evidence evidence = {0};
    evidence_add(&evidence, 0, 1000);
    EXPECT(evidence_chance(&evidence) == 1);
    evidence_add(&evidence, 1, 1000);
    EXPECT(evidence_chance(&evidence) == 0);
}

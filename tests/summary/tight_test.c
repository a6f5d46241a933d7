/* The tight bounds against the distributions that they stand for, and sizes made to need. */
#include "base/random.h"
#include "summary/sizing.h"
#include "tests/support/test.h"

#include <math.h>

static Parameters smallest(const char *name, Function function, double error, double failure) {
    const Family *family = family_named(name);
    Parameters sizes[MOST_SIZES_FOR_NEED] = {0};
    sizes_for_need(family, family_answer(family, function),
                   (Need){error, failure, 1, {.tight = true}}, sizes);
    return sizes[0];
}

static double poisson_below(double mean, double count) {
    double chance = 0;
    for (int i = 0; i < count; i++) chance += exp(i * log(mean) - mean - lgamma(i + 1));
    return chance;
}

TEST(kmv_is_sized_close_to_its_exact_tails) {
    static const double errors[] = {0.5, 0.1, 0.05, 0.02}, failures[] = {0.2, 0.01, 1e-6};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        for (size_t j = 0; j < COUNT_OF(failures); j++) {
            double k = smallest("Kmv", FUNCTION_DISTINCT, errors[i], failures[j]).value[0];
            double exact = 1 - poisson_below((k - 1) / (1 + errors[i]), k) +
                           poisson_below((k - 1) / (1 - errors[i]), k);
            EXPECT_THAT(exact <= failures[j] && (k < 500 || exact > 0.8 * failures[j]),
                        "k = %g: %g", k, exact);
        }
    }
}

/* The log of E exp(tilt (Y - 1)), where Y is an exponential time rounded down to `phase` times a
 * power of two, and scaled to a mean of 1. */
static double register_cumulant(double tilt, double phase) {
    double sum = 0;
    for (int power = -70; power < 12; power++) {
        double time = ldexp(phase, power);
        sum += exp(tilt * (2 * M_LN2 * time - 1) - time) * -expm1(-time);
    }
    return log(sum);
}

TEST(hll_registers_meet_the_condition_of_bernsteins_inequality) {
    for (int eighth = 0; eighth < 8; eighth++) {
        for (int step = -300; step <= 70; step++) {
            double tilt = step / 100.0;
            EXPECT(register_cumulant(tilt, exp2(eighth / 8.0)) <=
                   1e-5 * fabs(tilt) + 1.08 * tilt * tilt / (2 - 2 * 1.39 * fmax(tilt, 0)) + 1e-12);
        }
    }
}

TEST(a_count_sketch_needs_few_rows) {
    Parameters size = smallest("CountSketch", FUNCTION_FREQUENCY, 0.1, 0.01);
    EXPECT(size.value[0] == 947 && size.value[1] == 5);
}

TEST(made_sizes_meet_their_need_and_the_next_smaller_does_not) {
    Random random = {1};
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        for (size_t i = 0; i < 20 * family->answer_count; i++) {
            const Answer *answer = &family->answers[i / 20];
            if (!answer->outline) continue;
            Need need = {0.1 * pow(0.2, random_fraction(&random)),
                         0.1 * pow(1e-8, random_fraction(&random)),
                         7,
                         {true, i % 2}};
            Parameters sizes[MOST_SIZES_FOR_NEED];
            Outline outline;
            answer->outline(0, need, &outline);
            uint32_t count = sizes_for_need(family, answer, need, sizes);
            EXPECT_THAT(count > 0, "%s", family->name);
            for (Parameters *size = sizes; size < sizes + count; size++) {
                EXPECT(within_limit(
                    answer_guarantee(answer, need.terms, size, need.failure_probability).error,
                    need.error));
                EXPECT(!family->heap_size || family->heap_size(size) >= 7);
                if (size->value[outline.open]-- == outline.least) continue;
                EXPECT_THAT(
                    answer_guarantee(answer, need.terms, size, need.failure_probability).error >
                        need.error,
                    "%s", family->name);
            }
        }
    }
}

#include "base/random.h"
#include "summary/bounds.h"
#include "tests/support/test.h"

#include <math.h>

/* The values that one parameter takes over the list, in order of first use. */
static const char *values_of(const char *name, int parameter) {
    const Family *family = family_named(name);
    const char *values = " ";
    for (uint32_t i = 0; i < family->listed_count; i++) {
        const char *value = test_format(" %.12g ", family->listed(i).value[parameter]);
        if (!strstr(values, value)) values = test_format("%s%s", values, value + 1);
    }
    return test_format("%.*s", (int)strlen(values) - 2, values + 1);
}

static Guarantee guarantee_of(const char *name, Function function, Parameters parameters,
                              double failure) {
    return answer_guarantee(family_answer(family_named(name), function), (BoundTerms){0},
                            &parameters, failure);
}

static double bytes_of(const char *name, Parameters parameters, double rows, bool both_signs) {
    return family_named(name)
        ->layout(&parameters, (StateContents){rows, rows, 1e9, both_signs, rows}, COSTS_UNIT)
        .bytes;
}

#define SIZE(...) ((Parameters){{__VA_ARGS__}})

static const double sized_errors[] = {0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001};

TEST(parameter_lists) {
    EXPECT_TEXT(values_of("Kll", 0), "26 52 132 269 547 1404 2863");
    EXPECT_TEXT(values_of("DDSketch", 0), "0.1 0.05 0.02 0.01 0.005 0.002 0.001");
    EXPECT_TEXT(values_of("Hll", 0), "13 15 17 18");
    EXPECT_TEXT(values_of("Kmv", 0), "1118 4323 26656 106263");
    EXPECT_TEXT(values_of("Cms", 0), "28 55 136 272 544 1360 2719");
    EXPECT_TEXT(values_of("Cms", 1), "5 7 10 12");
    EXPECT_TEXT(values_of("CountSketch", 0), "300 1200 7500 30000 120000 750000 3000000");
    EXPECT_TEXT(values_of("CountSketch", 1), "47 81 117 155");
    for (int parameter = 0; parameter < 2; parameter++) {
        EXPECT_TEXT(values_of("CmsWithHeap", parameter), values_of("Cms", parameter));
        EXPECT_TEXT(values_of("CountSketchWithHeap", parameter),
                    values_of("CountSketch", parameter));
    }
    EXPECT_TEXT(values_of("CmsWithHeap", 2), "10 20 50 100 200 500 1000 2000 5000 10000");
    EXPECT_TEXT(values_of("CountSketchWithHeap", 2), values_of("CmsWithHeap", 2));
    EXPECT_TEXT(values_of("UnivMon", 0), "1 13500 54000 337500 1350000 256");
    EXPECT_TEXT(values_of("UnivMon", 2), "624 2367 14349 56817 226130 1409067 5630630 1 1024");
    EXPECT(family_named("Cms")->listed_count == 28 &&
           family_named("CountSketch")->listed_count == 28);
    EXPECT(family_named("CmsWithHeap")->listed_count == 280 &&
           family_named("CountSketchWithHeap")->listed_count == 280);
    EXPECT(family_named("UnivMon")->listed_count == 40);
}

TEST(no_size_is_listed_twice) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        EXPECT(family_number(family) == number);
        uint32_t repeats = 0;
        for (uint32_t i = 0; i < family->listed_count; i++)
            for (uint32_t j = 0; j < i; j++) {
                int equal = 0;
                for (int k = 0; k < MAX_PARAMETERS; k++)
                    equal += family->listed(i).value[k] == family->listed(j).value[k];
                repeats += equal == MAX_PARAMETERS;
            }
        EXPECT_THAT(repeats == 0, "%s repeats a size", family->name);
    }
}

static void expect_least_sizes(const char *name, Function function) {
    const Family *family = family_named(name);
    for (uint32_t i = 0; i < family->listed_count; i++) {
        double k = family->listed(i).value[0];
        EXPECT(guarantee_of(name, function, SIZE(k), 0.01).error <= sized_errors[i]);
        EXPECT(guarantee_of(name, function, SIZE(k - 1), 0.01).error > sized_errors[i]);
    }
}

static bool is_no_larger(StateLayout a, StateLayout b) {
    return a.bytes <= b.bytes && a.probes <= b.probes && a.cells <= b.cells &&
           a.entries <= b.entries;
}

TEST(the_smaller_of_two_sizes_never_has_the_larger_layout) {
    Random random = {1};
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        for (int round = 0; round < 300 && family_is_sketch(family); round++) {
            Parameters a = family->listed(random_below(&random, family->listed_count)), b = a;
            int which = (int)random_below(&random, MAX_PARAMETERS);
            b.value[which] *= 1 + random_below(&random, 100) / 50.0;
            double rows = exp2(random_below(&random, 30));
            StateContents contents = {rows, ceil(rows / 3), 1e9, round % 2, rows};
            CostPreset preset = random_below(&random, COST_PRESET_COUNT);
            StateLayout first = family->layout(&a, contents, preset),
                        second = family->layout(&b, contents, preset);
            EXPECT_THAT(family_compare_sizes(family, which, &a, &b) < 0
                            ? is_no_larger(first, second)
                            : is_no_larger(second, first),
                        "%s at %g and %g", family->name, a.value[which], b.value[which]);
        }
    }
}

TEST(each_size_is_the_least_for_its_error) {
    expect_least_sizes("Kll", FUNCTION_QUANTILE);
    expect_least_sizes("Kmv", FUNCTION_DISTINCT);
}

TEST(every_size_has_a_guarantee_at_one_percent) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++)
        for (size_t j = 0; j < family->answer_count; j++)
            for (uint32_t i = 0; family->answers[j].bound && i < family->listed_count; i++) {
                Parameters size = family->listed(i);
                Guarantee guarantee =
                    answer_guarantee(&family->answers[j], (BoundTerms){0}, &size, 0.01);
                /* One column cannot tell frequencies apart. */
                bool blind = family->answers[j].function == FUNCTION_L2 && size.value[2] == 1;
                EXPECT_THAT((guarantee.error < 1 && guarantee.failure_probability <= 0.01) != blind,
                            "%s, size %u", family->name, i);
            }
}

TEST(readouts_have_their_families_metrics) {
    EXPECT(family_answer(family_named("Kll"), FUNCTION_QUANTILE)->metric == METRIC_RANK);
    EXPECT(family_answer(family_named("DDSketch"), FUNCTION_QUANTILE)->metric == METRIC_RELATIVE);
    EXPECT(family_answer(family_named("Hll"), FUNCTION_DISTINCT)->metric == METRIC_RELATIVE);
    EXPECT(family_answer(family_named("CmsWithHeap"), FUNCTION_TOPK)->metric == METRIC_STREAM_L1);
    EXPECT(family_answer(family_named("CountSketch"), FUNCTION_FREQUENCY)->metric ==
           METRIC_STREAM_L2);
    EXPECT(family_answer(family_named("Sum"), FUNCTION_SUM)->metric == METRIC_NONE);
    EXPECT(family_answer(family_named("Kll"), FUNCTION_DISTINCT) == NULL);
}

TEST(kll_widens_as_failures_must_be_rarer) {
    static const double widening[] = {1, 1.277, 1.510, 1.715, 1.899, 2.068};
    for (size_t i = 0; i < COUNT_OF(widening); i++)
        EXPECT_NEAR(
            guarantee_of("Kll", FUNCTION_QUANTILE, SIZE(269), pow(10, -2.0 - (double)i)).error,
            0.009966 * widening[i], 5e-4);
    EXPECT_NEAR(guarantee_of("Kll", FUNCTION_QUANTILE, SIZE(547), 0.5).error, 0.004998, 1e-4);
    EXPECT(isinf(guarantee_of("Kll", FUNCTION_QUANTILE, SIZE(547), 0).error));
}

TEST(ddsketch_cannot_fail) {
    Guarantee guarantee = guarantee_of("DDSketch", FUNCTION_QUANTILE, SIZE(0.02), 0);
    EXPECT(guarantee.error == 0.02 && guarantee.failure_probability == 0);
}

TEST(kmv_runs_out_of_guarantee) {
    EXPECT(guarantee_of("Kmv", FUNCTION_DISTINCT, SIZE(1118), 1e-6).error > 0.15);
    EXPECT(isinf(guarantee_of("Kmv", FUNCTION_DISTINCT, SIZE(1118), 1e-100).error));
}

TEST(count_min_has_a_bound_at_any_failure_probability) {
    EXPECT_NEAR(guarantee_of("Cms", FUNCTION_FREQUENCY, SIZE(272, 5), exp(-5)).error, M_E / 272,
                1e-12);
    EXPECT_NEAR(guarantee_of("CmsWithHeap", FUNCTION_TOPK, SIZE(272, 10, 10), 1e-10).error,
                10.0 / 272, 1e-12);
    EXPECT(guarantee_of("Cms", FUNCTION_COUNT, SIZE(28, 5), 0).error == 0);
}

TEST(count_sketch_fails_as_often_as_its_depth_says) {
    static const double depths[] = {47, 81, 117, 155},
                        failures[] = {9.0e-3, 9.7e-4, 9.95e-5, 9.4e-6};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        Guarantee guarantee =
            guarantee_of("CountSketch", FUNCTION_FREQUENCY, SIZE(300, depths[i]), 0.01);
        EXPECT_NEAR(guarantee.error, 0.1, 1e-12);
        EXPECT_NEAR(guarantee.failure_probability, failures[i], 0.01);
    }
    EXPECT(isinf(guarantee_of("CountSketch", FUNCTION_FREQUENCY, SIZE(300, 47), 1e-3).error));
}

TEST(univmon_bounds_the_norm) {
    double failure = median_failure_probability(5, 0.1);
    EXPECT_NEAR(failure, 0.00856, 1e-9);
    EXPECT_NEAR(guarantee_of("UnivMon", FUNCTION_L2, SIZE(1, 5, 624, 1), failure).error, 0.1, 1e-3);
    EXPECT_NEAR(guarantee_of("UnivMon", FUNCTION_L2, SIZE(256, 5, 1024, 16), failure).error,
                1 - sqrt(1 - sqrt(20.0 / 1024)), 1e-9);
    EXPECT(guarantee_of("UnivMon", FUNCTION_L2, SIZE(1, 5, 56817, 1), 1e-6).error < 0.1);
}

TEST(some_answers_promise_nothing) {
    EXPECT(isinf(guarantee_of("Hll", FUNCTION_DISTINCT, SIZE(18), 1).error));
    EXPECT(isinf(guarantee_of("UnivMon", FUNCTION_DISTINCT, SIZE(256, 5, 1024, 16), 1).error));
    EXPECT(isinf(guarantee_of("UnivMon", FUNCTION_ENTROPY, SIZE(256, 5, 1024, 16), 1).error));
    EXPECT(isinf(guarantee_of("CountSketchWithHeap", FUNCTION_TOPK, SIZE(300, 47, 10), 1).error));
}

TEST(state_sizes) {
    static const double kll[] = {4904, 5432, 7208, 10392, 16984, 37376, 72304};
    static const double ddsketch[] = {3824, 5488, 10464, 18752, 35328, 85056, 167952};
    for (uint32_t i = 0; i < COUNT_OF(kll); i++) {
        EXPECT_NEAR(bytes_of("Kll", family_named("Kll")->listed(i), 1e9, false), kll[i], 0);
        EXPECT_NEAR(bytes_of("DDSketch", SIZE(sized_errors[i]), 1e9, false), ddsketch[i], 0);
    }
    EXPECT(bytes_of("Kll", SIZE(269), 20, false) == 744 + 8 * 32);
    EXPECT(bytes_of("DDSketch", SIZE(0.1), 1, false) == 1168);
    EXPECT(bytes_of("DDSketch", SIZE(0.1), 1e9, true) == 2 * 3824 - 144);
    EXPECT(bytes_of("Sum", SIZE(0), 1e9, false) == 56);
    EXPECT(bytes_of("Hll", SIZE(13), 1e9, false) == 8192);
    EXPECT_NEAR(bytes_of("Kmv", SIZE(4323), 1e9, false), 8 * 4323, 0.01);
    EXPECT_NEAR(bytes_of("Kmv", SIZE(4323), 1000, false), 8 * 1000, 0.01);
    EXPECT(bytes_of("Cms", SIZE(272, 10), 1e9, false) == 8 * 272 * 10);
    EXPECT_NEAR(bytes_of("CmsWithHeap", SIZE(272, 10, 10), 1e9, false), 23894, 0.01);
    EXPECT_NEAR(bytes_of("UnivMon", SIZE(1, 5, 56817, 1), 1e9, false), 8 * 5 * 56817, 0.01);
}

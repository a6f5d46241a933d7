#include "base/random.h"
#include "tests/states/making.h"

enum { SPACING_MS = 10000 };

/* Samples 10 s apart from 10 s on, in a range that ends on the last. It is read from one state, and
 * from every split into two, merged either way round; all must agree. */
static const char *answer(StateShape shape, StateQuestion question, const double *values,
                          size_t count) {
    if (!question.range_end_ms) question.range_end_ms = (int64_t)count * SPACING_MS;
    const char *whole = NULL;
    for (size_t split = 0; split < 2 * (count + 1); split++) {
        State *parts[2] = {state_create(&shape), state_create(&shape)};
        for (size_t i = 0; i < count; i++) {
            StateRow row = row_of((int64_t)(i + 1) * SPACING_MS, values[i]);
            state_update(parts[(i < split / 2) == split % 2], &row);
        }
        state_merge(parts[0], parts[1]);
        double result;
        const char *text = "none";
        if (state_read(parts[0], &question, &result))
            text = isnan(result) ? "nan" : test_format("%.6g", result);
        if (whole) EXPECT_TEXT(text, whole);
        whole = text;
        state_free(parts[0]);
        state_free(parts[1]);
    }
    return whole;
}

#define VALUES(...) (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))
#define ASK(name, ...) ((StateQuestion){.function = FUNCTION_##name, __VA_ARGS__})
#define EXACT(family, name, ...) answer(SHAPE(family, 0), ASK(name), VALUES(__VA_ARGS__))

static StateShape in_sql(StateShape shape) {
    shape.nan_is_greatest = true;
    return shape;
}

TEST(sums_keep_small_terms) {
    EXPECT_TEXT(EXACT("Sum", SUM, 1e100, 1, -1e100, 2), "3");
    EXPECT_TEXT(EXACT("Sum", SUM, 1, INFINITY, 2), "inf");
    EXPECT_TEXT(EXACT("Sum", SUM, INFINITY, 1, -INFINITY), "nan");
    EXPECT_TEXT(EXACT("Count", COUNT, 1, NAN, 1), "3");
}

TEST(extremes_pass_over_nan_except_in_sql) {
    EXPECT_TEXT(EXACT("Min", MIN, NAN, 3, 2, NAN), "2");
    EXPECT_TEXT(EXACT("Max", MAX, NAN, -3, -2, NAN), "-2");
    EXPECT_TEXT(EXACT("Max", MAX, NAN, NAN), "nan");
    EXPECT_TEXT(answer(in_sql(SHAPE("Max", 0)), ASK(MAX), VALUES(1, NAN, INFINITY)), "nan");
    EXPECT_TEXT(answer(in_sql(SHAPE("Min", 0)), ASK(MIN), VALUES(NAN, 1, NAN)), "1");
}

TEST(variances_survive_a_large_mean) {
    EXPECT_TEXT(EXACT("Variance", STDVAR, 1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 6), "3.5");
    EXPECT_TEXT(EXACT("Variance", SAMPLE_STDDEV, 1, 3, 5), "2");
    EXPECT_TEXT(EXACT("Variance", STDDEV, 1e200), "0");
    EXPECT_TEXT(EXACT("Variance", SAMPLE_STDVAR, 7), "none");
    EXPECT_TEXT(EXACT("Variance", STDVAR, 1, INFINITY), "nan");
}

TEST(counters_add_resets_and_extrapolate_once) {
    EXPECT_TEXT(EXACT("Counter", INCREASE, 100, 110, 5, 15), "33.3333");
    EXPECT_TEXT(EXACT("Counter", RATE, 100, 110, 120, 130), "1");
    EXPECT_TEXT(EXACT("Counter", INCREASE, 2, 12, 22), "22"); /* back to zero and no further */
    EXPECT_TEXT(EXACT("Counter", INCREASE, 100, NAN, 120), "30");
    EXPECT_TEXT(EXACT("Counter", RATE, 100), "none");
    EXPECT_TEXT(
        answer(SHAPE("Counter", 0), ASK(INCREASE, .range_end_ms = 100000), VALUES(100, 110)), "25");
}

TEST(gauges_compare_the_samples_that_meet) {
    EXPECT_TEXT(EXACT("Gauge", DELTA, 2, 30, 10, 5), "4");
    EXPECT_TEXT(EXACT("Gauge", CHANGES, 1, 1, NAN, NAN, 2, 1), "3");
    EXPECT_TEXT(EXACT("Gauge", RESETS, 3, 2, 2, 5, 1), "2");
    EXPECT_TEXT(EXACT("Gauge", LAST, 3, 7), "7");
    EXPECT_TEXT(EXACT("Gauge", PRESENT, 3), "1");
    EXPECT_TEXT(EXACT("Mean", AVG, 1, 2, 6), "3");
}

TEST(trends_fit_a_line) {
    EXPECT_TEXT(EXACT("Trend", DERIV, 0, 30, 40), "2");
    EXPECT_TEXT(EXACT("Trend", DERIV, 0.1, 0.1, 0.1), "0");
    EXPECT_TEXT(EXACT("Trend", DERIV, INFINITY, INFINITY), "nan");
    EXPECT_TEXT(EXACT("Trend", DERIV, 1), "none");
    EXPECT_TEXT(answer(SHAPE("Trend", 0),
                       ASK(PREDICT_LINEAR, .parameter = 60, .evaluation_ms = 40000),
                       VALUES(1, 2, 3)),
                "10");
}

TEST(irate_reads_the_last_two_samples) {
    EXPECT_TEXT(EXACT("IRate", IRATE, 1, 50, 70), "2");
    EXPECT_TEXT(EXACT("IRate", IRATE, 1, 50, 30), "3");
    EXPECT_TEXT(EXACT("IRate", IRATE, 1), "none");
}

#define QUANTILE(shape, q, ...) answer(shape, ASK(QUANTILE, .parameter = (q)), VALUES(__VA_ARGS__))

TEST(sorted_values_give_exact_quantiles) {
    EXPECT_TEXT(QUANTILE(SHAPE("Sorted", 0), 0.625, 4, NAN, 1, 3, 2), "2.5");
}

TEST(sorted_windows_give_the_quantiles_of_all_their_values) {
    StateShape shape = SHAPE("Sorted", 0);
    for (uint32_t seed = 0; seed < 200; seed++) {
        Random random = {seed};
        State *whole = state_create(&shape), *merged = state_create(&shape);
        for (uint32_t window = 0; window <= seed % 40; window++) {
            State *part = state_create(&shape);
            for (uint32_t i = 1 + random_below(&random, 30); i > 0; i--) {
                /* With ties, and with a trend in every other trial. */
                StateRow row = row_of(0, random_below(&random, 50) + 20.0 * window * (seed % 2));
                state_update(whole, &row);
                state_update(part, &row);
            }
            state_merge(merged, part);
            state_free(part);
        }
        for (int percent = 0; percent <= 100; percent += 10) {
            StateQuestion question = ASK(QUANTILE, .parameter = percent / 100.0);
            double expected = 0, found = 1;
            EXPECT(state_read(whole, &question, &expected) &&
                   state_read(merged, &question, &found) && found == expected);
        }
        state_free(whole);
        state_free(merged);
    }
}

TEST(kll_is_exact_up_to_k_rows) {
    EXPECT_TEXT(QUANTILE(SHAPE("Kll", 8), 0.5, 8, 1, 7, 2, 6, 3, 5, 4), "4.5");
    EXPECT_TEXT(QUANTILE(SHAPE("Kll", 8), 0.9, 100, 1), "90.1");
    EXPECT_TEXT(QUANTILE(SHAPE("Kll", 8), 0.5, 1, NAN, 2), "1");
    EXPECT_TEXT(QUANTILE(SHAPE("Kll", 8), 0.5, NAN, NAN), "nan");
    EXPECT_TEXT(QUANTILE(in_sql(SHAPE("Kll", 8)), 0.5, 1, NAN, 2), "2");
    EXPECT_TEXT(QUANTILE(SHAPE("Kll", 8), 1.5, 1), "inf");
}

TEST(ddsketch_takes_both_signs_zero_and_infinities) {
    StateShape fine = SHAPE("DDSketch", 1e-6);
    EXPECT_TEXT(QUANTILE(fine, 0.5, -1.001, 0, 0, 1.001), "0");
    EXPECT_NEAR(strtod(QUANTILE(fine, 0.25, -1.002, -1.001, 0, 3, 3), NULL), -1.001, 1e-5);
    EXPECT_NEAR(strtod(QUANTILE(SHAPE("DDSketch", 0.01), 0.5, 1, 100), NULL), 50.5, 0.01);
    EXPECT_NEAR(strtod(QUANTILE(SHAPE("DDSketch", 0.1), 1, 1e-300, 1.7e308), NULL), 1.7e308, 0.1);
    EXPECT_TEXT(QUANTILE(fine, 0.1, -INFINITY, 1, INFINITY), "-inf");
    EXPECT_TEXT(QUANTILE(fine, 0.9, -INFINITY, 1, INFINITY), "inf");
}

TEST(small_sets_are_counted_exactly) {
    StateShape shapes[] = {SHAPE("Hll", 10), SHAPE("Kmv", 5), SHAPE("UnivMon", 4, 1, 1, 8)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        EXPECT_TEXT(answer(shapes[i], ASK(DISTINCT), VALUES(1, 0.0, NAN, 1, -0.0, -NAN, 2)), "4");
}

TEST(frequencies_are_exact_without_collisions) {
    StateShape univmon = SHAPE("UnivMon", 16, 5, 1024, 4);
    EXPECT_TEXT(answer(univmon, ASK(L2), VALUES(1, 2, 1, 2, 1, 2, 1)), "5");
    EXPECT_TEXT(answer(univmon, ASK(ENTROPY), VALUES(1, 2, 1, 3)), "1.5");
    EXPECT_TEXT(answer(SHAPE("Cms", 1, 1), ASK(COUNT), VALUES(1, 2, 3)), "3");
    uint64_t two = state_item_of_number(2);
    EXPECT_TEXT(answer(SHAPE("CountSketch", 99, 5), ASK(FREQUENCY, .item = two), VALUES(2, 1, 2)),
                "2");
    StateShape grid = SHAPE("HydraCms", 1, 1, 5, 99);
    EXPECT_TEXT(answer(grid, ASK(COUNT, .group = two), VALUES(2, 1, 2)), "2");
    EXPECT_TEXT(answer(grid, ASK(COUNT, .group = two), VALUES(1, 3)), "none");
}

static const char *described(RankedItems *items) {
    const char *text = "";
    for (uint32_t i = 0; i < items->count; i++)
        text = test_format("%s %c=%g", text, (char)items->items[i].item, items->items[i].weight);
    VECTOR_FREE(items);
    return text;
}

/* Each letter is a row of weight 1, and a space starts another window. */
static State *windows_of(StateShape shape, const char *letters) {
    State *merged = state_create(&shape);
    while (*letters) {
        State *window = state_create(&shape);
        for (; *letters && *letters != ' '; letters++)
            state_update(
                window,
                &(StateRow){.weight = 1, .item = (uint8_t)*letters, .group = (uint8_t)*letters});
        letters += *letters == ' ';
        state_merge(merged, window);
        state_free(window);
    }
    return merged;
}

static const char *top_of(StateShape shape, size_t k, const char *letters) {
    State *state = windows_of(shape, letters);
    RankedItems top = {0};
    state_top_items(state, k, &top);
    state_free(state);
    return described(&top);
}

TEST(heaps_rank_their_items) {
    EXPECT_TEXT(top_of(SHAPE("CmsWithHeap", 99, 5, 2), 2, "abcdefbfgb"), " b=3 f=2");
    EXPECT_TEXT(top_of(SHAPE("CountSketchWithHeap", 99, 5, 3), 1, "abcb cc"), " c=3");
    /* One window's heap is enough to be found, and in none the heaviest is lost. */
    EXPECT_TEXT(top_of(SHAPE("CmsWithHeap", 99, 5, 1), 1, "x aaax bbx ccx"), " x=4");
    EXPECT_TEXT(top_of(SHAPE("CmsWithHeap", 99, 5, 1), 1, "aax bbx ccx"), " a=2");
}

TEST(a_grid_lists_the_groups_of_all_its_windows) {
    State *state = windows_of(SHAPE("HydraCountSketch", 1, 1, 5, 99), "cac bc");
    RankedItems groups = {0};
    state_groups(state, &groups);
    EXPECT_TEXT(described(&groups), " a=1 b=1 c=3");
    state_free(state);
}

TEST(every_family_gives_every_answer_and_so_does_a_copy) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        StateShape shape = {.family = family};
        for (uint32_t i = family->listed_count; i-- > 0;) {
            shape.parameters = family->listed(i);
            EXPECT_THAT(!state_shape_objection(&shape), "%s, size %u", family->name, i);
        }
        State *state = state_create(&shape);
        Random random = {number};
        StateRow row;
        for (int64_t time_ms = 0; time_ms < 3000; time_ms++) {
            row = row_of(time_ms, random_below(&random, 2000));
            state_update(state, &row);
        }
        State *copy = state_create(&shape);
        state_merge(copy, state);
        EXPECT(state_bytes(copy) > 0);
        for (size_t i = 0; i < family->answer_count; i++) {
            StateQuestion question = {
                family->answers[i].function, 0.5, 0, 3000, row.item, row.group, 3000};
            double own = 0, copied = 1;
            RankedItems top[2] = {0};
            if (question.function == FUNCTION_TOPK) {
                state_top_items(state, 3, &top[0]);
                state_top_items(copy, 3, &top[1]);
                EXPECT(top[0].count == 3);
                EXPECT_TEXT(described(&top[1]), described(&top[0]));
                continue;
            }
            EXPECT_THAT(state_read(state, &question, &own) &&
                            state_read(copy, &question, &copied) && own == copied,
                        "%s: %s", family->name, function_name(question.function));
        }
        state_free(state);
        state_free(copy);
    }
}

TEST(impossible_shapes_are_refused) {
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("Kll", 2.5)), "whole numbers");
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("Kmv", NAN)), "whole numbers");
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("DDSketch", 1)), "below 1");
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("Hll", 64)), "from 4 to 30");
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("Cms", 1e9, 5)), "2^30 cells");
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("CmsWithHeap", 28, 5, 0)), "from 1 up");
    EXPECT_CONTAINS(state_shape_objection(&SHAPE("UnivMon", 1, 5, 5, 65)), "64 layers");
    EXPECT(family_named("Theta") == NULL);
}

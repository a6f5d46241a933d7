/* Each bound against the errors of real states, on data made to be hard for them.
 *
 * With TRIALS=20000 in the environment, this prints the table in docs/accuracy.md. */
#include "base/random.h"
#include "tests/states/making.h"

#include <stdio.h>

enum { QUICK_TRIALS = 100, MOST_WINDOWS = 60, RANKED = 5, RANKED_KEYS = 2000 };

typedef struct {
    StateShape shape;
    Function function;
    double bound;
    Random random;
    VECTOR(StateRow) rows;
    uint32_t window_count; /* 1 for a state that is never merged */
} Trial;

static uint32_t log_uniform(Trial *trial, double least, double most) {
    return (uint32_t)(least * pow(most / least, random_fraction(&trial->random)));
}

static State *build(const Trial *trial) {
    State *all = NULL;
    for (uint64_t window = 1, row = 0; window <= trial->window_count; window++) {
        State *state = state_create(&trial->shape);
        for (; row < trial->rows.count * window / trial->window_count; row++)
            state_update(state, &trial->rows.items[row]);
        if (!all) {
            all = state;
            continue;
        }
        state_merge(all, state);
        state_free(state);
    }
    return all;
}

static double estimate(const Trial *trial, StateQuestion question) {
    State *state = build(trial);
    double result = NAN;
    question.function = trial->function;
    state_read(state, &question, &result);
    state_free(state);
    return result;
}

static int ascending(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* Rising, falling, the same in every window, heavy-tailed, or zeros and ties among others. */
static double add_values(Trial *trial, double most_rows) {
    uint32_t count = log_uniform(trial, most_rows / 100, most_rows);
    uint32_t pattern = random_below(&trial->random, 5), period = count / MOST_WINDOWS + 1;
    for (uint32_t i = 0; i < count; i++) {
        double share = random_fraction(&trial->random);
        double values[] = {i, count - i, i % period, 1 / (share * share * share + 1e-30),
                           share < 0.5 ? floor(8 * share) : 8 * share};
        VECTOR_PUSH(&trial->rows, row_of(i, values[pattern]));
    }
    return random_below(&trial->random, 4) ? random_fraction(&trial->random) : 0.99;
}

static double rank_error(Trial *trial) {
    double quantile = add_values(trial, 100 * trial->shape.parameters.value[0]);
    double value = estimate(trial, (StateQuestion){.parameter = quantile}), below = 0, up_to = 0;
    for (uint32_t i = 0; i < trial->rows.count; i++) {
        below += trial->rows.items[i].value < value * (1 - 1e-12);
        up_to += trial->rows.items[i].value <= value * (1 + 1e-12);
    }
    double wanted = quantile * trial->rows.count;
    return fmax(fmax(below - wanted, wanted - up_to) - 1, 0) / trial->rows.count;
}

static double quantile_error(Trial *trial) {
    double quantile = add_values(trial, 2000), sign = random_below(&trial->random, 2) ? 1 : -1;
    NumberVector values = {0};
    for (uint32_t i = 0; i < trial->rows.count; i++)
        VECTOR_PUSH(&values, trial->rows.items[i].value *= sign);
    VECTOR_SORT(&values, ascending);
    double position = quantile * (values.count - 1), share = position - floor(position);
    double truth =
        values.items[(size_t)position] * (1 - share) + values.items[(size_t)position + 1] * share;
    VECTOR_FREE(&values);
    double error = fabs(estimate(trial, (StateQuestion){.parameter = quantile}) - truth);
    return error == 0 ? 0 : error / fabs(truth);
}

/* Consecutive numbers, from few enough to be kept exactly to far more, and half of them again. */
static double distinct_error(Trial *trial) {
    uint32_t count = log_uniform(trial, 100, 40000);
    for (uint32_t i = 0; i < count + count / 2; i++)
        VECTOR_PUSH(&trial->rows, row_of(i, i % count));
    return fabs(estimate(trial, (StateQuestion){0}) / count - 1);
}

static void add_weight(Trial *trial, uint64_t key, double weight) {
    VECTOR_PUSH(&trial->rows, (StateRow){.weight = weight, .item = key, .group = key});
}

/* Equal frequencies collide most harmfully when there are few of them. */
static double norm_error(Trial *trial) {
    uint32_t keys = log_uniform(trial, 2, 1000), rounds = 1 + 200 / keys;
    for (uint32_t i = 0; i < keys * rounds; i++) add_weight(trial, i % keys, 1);
    return fabs(estimate(trial, (StateQuestion){0}) / (rounds * sqrt(keys)) - 1);
}

/* A light key among equally heavy ones: so few that one collision breaks the bound, or up to thirty
 * times as many. */
static double frequency_error(Trial *trial) {
    bool in_l1 = family_answer(trial->shape.family, trial->function)->metric == METRIC_STREAM_L1;
    double fewest = ceil(pow(trial->bound, in_l1 ? -1 : -2)) - 2;
    uint32_t keys = random_below(&trial->random, 2) ? (uint32_t)fewest
                                                    : log_uniform(trial, fewest, 30 * fewest);
    add_weight(trial, 0, 1);
    for (uint32_t key = 1; key <= keys; key++) add_weight(trial, key, 1e6);
    return fabs(estimate(trial, (StateQuestion){0}) - 1) / 1e6 / (in_l1 ? keys : sqrt(keys));
}

/* How far a returned key's estimate is from its weight, or that weight below the true k-th. */
static double error_of_ranking(Trial *trial) {
    double weights[RANKED_KEYS] = {0}, sorted[RANKED_KEYS], total = 0, error = 0;
    for (uint32_t i = 0; i < trial->rows.count; i++) {
        weights[trial->rows.items[i].item] += trial->rows.items[i].weight;
        total += trial->rows.items[i].weight;
    }
    memcpy(sorted, weights, sizeof weights);
    qsort(sorted, RANKED_KEYS, sizeof *sorted, ascending);
    State *state = build(trial);
    RankedItems top = {0};
    state_top_items(state, RANKED, &top);
    EXPECT(top.count == RANKED);
    for (uint32_t i = 0; i < top.count; i++) {
        double weight = weights[top.items[i].item];
        error = fmax(
            error, fmax(fabs(top.items[i].weight - weight), sorted[RANKED_KEYS - RANKED] - weight));
    }
    VECTOR_FREE(&top);
    state_free(state);
    return error / total;
}

/* Skewed keys; or the heaviest keys just below a heapful of others in every window. */
static double ranking_error(Trial *trial) {
    uint32_t heap = (uint32_t)trial->shape.parameters.value[2];
    if (random_below(&trial->random, 2)) {
        for (uint32_t i = 0; i < RANKED_KEYS; i++)
            add_weight(trial, log_uniform(trial, 1, RANKED_KEYS), random_fraction(&trial->random));
        return error_of_ranking(trial);
    }
    for (uint32_t window = 0; window < trial->window_count; window++)
        for (uint32_t i = 0; i < RANKED + heap; i++)
            add_weight(trial, i < RANKED ? i : window * heap + i, i < RANKED ? 0.99 : 1);
    return error_of_ranking(trial);
}

static const struct {
    const char *family;
    Parameters size;
    Function function;
    double (*error)(Trial *trial);
    double failure;
} experiments[] = {
    {"Kll", {{16}}, FUNCTION_QUANTILE, rank_error, 0.01},
    {"Kll", {{269}}, FUNCTION_QUANTILE, rank_error, 0.01},
    {"Kll", {{52}}, FUNCTION_QUANTILE, rank_error, 0.0001},
    {"DDSketch", {{0.02}}, FUNCTION_QUANTILE, quantile_error, 0},
    {"Kmv", {{64}}, FUNCTION_DISTINCT, distinct_error, 0.01},
    {"Kmv", {{690}}, FUNCTION_DISTINCT, distinct_error, 0.01},
    {"Hll", {{10}}, FUNCTION_DISTINCT, distinct_error, 0.01},
    {"Hll", {{13}}, FUNCTION_DISTINCT, distinct_error, 0.0001},
    {"UnivMon", {{1, 5, 624, 1}}, FUNCTION_L2, norm_error, 0.01},
    {"UnivMon", {{1024, 1, 1, 56}}, FUNCTION_DISTINCT, distinct_error, 0.01},
    {"Cms", {{272, 2}}, FUNCTION_FREQUENCY, frequency_error, 0.01},
    {"CountSketch", {{950, 5}}, FUNCTION_FREQUENCY, frequency_error, 0.01},
    {"CmsWithHeap", {{1360, 7, 20}}, FUNCTION_TOPK, ranking_error, 0.01},
    {"HydraCms", {{1, 1, 5, 272}}, FUNCTION_COUNT, frequency_error, 0.01},
    {"HydraCountSketch", {{1, 1, 5, 1200}}, FUNCTION_COUNT, frequency_error, 0.01},
};

static const char *size_words(const StateShape *shape) {
    const char *words = test_format("%g", shape->parameters.value[0]);
    for (size_t i = 1; i < MAX_PARAMETERS && shape->family->parameter_names[i]; i++)
        words = test_format("%s, %g", words, shape->parameters.value[i]);
    return words;
}

/* Returns its cells of the table. */
static const char *run_experiment(size_t number, bool merged, uint32_t trials) {
    Trial trial = {.shape = {family_named(experiments[number].family), experiments[number].size},
                   .function = experiments[number].function,
                   .random = {2 * number + merged}};
    double failure = experiments[number].failure, failures = 0, worst = 0;
    trial.bound = answer_guarantee(family_answer(trial.shape.family, trial.function),
                                   (BoundTerms){true, merged}, &trial.shape.parameters,
                                   failure / (trial.function == FUNCTION_TOPK ? RANKED_KEYS : 1))
                      .error;
    for (uint32_t i = 0; i < trials; i++) {
        trial.shape.seed = random_next(&trial.random);
        trial.window_count = merged ? 2 + random_below(&trial.random, MOST_WINDOWS - 1) : 1;
        trial.rows.count = 0;
        double error = experiments[number].error(&trial);
        failures += !within_limit(error, trial.bound);
        worst = fmax(worst, error);
    }
    VECTOR_FREE(&trial.rows);
    const char *cells = test_format("%.3g | %.3g | %.2g", trial.bound, worst, failures / trials);
    double expected = failure * trials;
    EXPECT_THAT(failures <= expected + 3 * sqrt(expected) && trial.bound < 1, "%s: %s",
                trial.shape.family->name, cells);
    return cells;
}

TEST(errors_stay_within_their_bounds) {
    const char *wanted = getenv("TRIALS");
    uint32_t trials = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : QUICK_TRIALS;
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        StateShape shape = {.family = family_named(experiments[i].family),
                            .parameters = experiments[i].size};
        const Answer *answer = family_answer(shape.family, experiments[i].function);
        const char *alone = run_experiment(i, false, trials),
                   *merged = run_experiment(i, true, trials);
        if (wanted)
            printf("| `%s` (%s) | %s | %g | %s | %s |\n", shape.family->name, size_words(&shape),
                   answer->readout, experiments[i].failure, alone, merged);
    }
}

TEST(every_bound_that_can_be_off_is_tried) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        for (const Answer *answer = family->answers;
             answer < family->answers + family->answer_count; answer++) {
            Bound bound = answer_bound(answer, (BoundTerms){.tight = true});
            if (!family_is_sketch(family)) continue;
            EXPECT_THAT(!bound == !!answer->unbounded_because, "%s", family->name);
            Parameters size = family->listed(0);
            bool tried = !bound || bound(&size, 0.01).error == 0;
            for (size_t i = 0; i < COUNT_OF(experiments); i++)
                tried |= family_named(experiments[i].family) == family &&
                         experiments[i].function == answer->function;
            EXPECT_THAT(tried, "%s: %s", family->name, answer->readout);
        }
    }
}

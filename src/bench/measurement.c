#include "bench/measurement.h"

#include "input/json.h"

#include <inttypes.h>
#include <math.h>

const char *const timed_stages[TIMED_STAGE_COUNT] = {
    "read",   "stage0", "stage1_pass1",     "stage1_pass2", "stage2", "stage3",
    "format", "store",  "solve_for_others", "merge",        "wait"};

Measurement measurement_begin(void) {
#define UNKNOWN_FIGURE(name) .name = NAN,
    Measurement measurement = {FIGURES(UNKNOWN_FIGURE).ranks = 1, .threads = 1};
    for (size_t i = 0; i < TIMED_STAGE_COUNT; i++) measurement.stage_seconds[i] = NAN;
    return measurement;
}

static double number_of(const Value *value) {
    return value && value->kind == VALUE_NUMBER ? strtod(value->text, NULL) : NAN;
}

static double member(const Value *object, const char *key) {
    return number_of(value_get(object, key));
}

typedef struct {
    double sum, most, first, count;
} Spread;

/* Of a list of numbers, or with a key, of objects that have one. */
static Spread spread_of(const Value *list, const char *key) {
    Spread spread = {0};
    FOR_EACH_CHILD(item, list) {
        double seconds = key ? member(item, key) : number_of(item);
        if (spread.count++ == 0) spread.first = seconds;
        spread.sum += seconds;
        spread.most = fmax(spread.most, seconds);
    }
    return spread;
}

/* Ranks wait for each other between phases. What rank 0 takes beyond the others' mean is serial. */
static void read_phases(Measurement *measurement, const Value *phases, double *serial) {
    measurement->busiest_rank_seconds = *serial = 0;
    FOR_EACH_CHILD(phase, phases) {
        Spread spread = spread_of(value_get(phase, "cpu_seconds"), NULL);
        measurement->busiest_rank_seconds += spread.most;
        if (spread.count > 1)
            *serial += fmax(spread.first - (spread.sum - spread.first) / (spread.count - 1), 0);
    }
}

/* Activities are timed by the wall clock, which runs on while ranks that share a core take turns.
 * So they only say how to divide rank 0's CPU time. */
static double serving_share(const Value *rank) {
    const Value *seconds = value_get(rank, "seconds");
    double busy = spread_of(seconds, NULL).sum - member(seconds, "wait");
    return (member(seconds, "merge") + member(seconds, "solve_for_others")) / busy;
}

static void read_ranks(Measurement *measurement, const Value *root) {
    const Value *ranks = value_get(root, "per_rank"), *phases = value_get(root, "phases");
    if (!ranks) return;
    Spread spread = spread_of(ranks, "processor_seconds");
    double serial = spread.first * serving_share(ranks->first);
    measurement->busiest_rank_seconds = spread.most;
    if (phases && phases->count) read_phases(measurement, phases, &serial);
    /* A launcher's own usage leaves out ranks on other hosts. */
    if (spread.count > 1) measurement->cpu_seconds = spread.sum;
    measurement->imbalance = measurement->busiest_rank_seconds * spread.count / spread.sum;
    measurement->serial_share = serial / spread.sum;
}

bool measurement_read_statistics(Measurement *measurement, const char *path, Error *error) {
    Arena arena = {0};
    const Value *root;
    bool done = json_parse_file(path, &arena, &root, error);
    if (done && member(root, "ranks") != measurement->ranks)
        done = fail(error, "the launcher was to start %u ranks, but the program counted %g",
                    measurement->ranks, member(root, "ranks"));
    if (done) {
        double cost = member(root, "cost_per_second");
        measurement->cost_per_second = cost;
        measurement->gap = cost == 0 ? 0 : 1 - member(root, "lower_bound") / cost;
        measurement->peak_memory_bytes = member(root, "peak_memory_bytes");
        measurement->queries_planned = member(value_get(root, "queries"), "planned");
        measurement->workloads_planned = member(root, "workloads_planned");
        for (size_t i = 0; i < TIMED_STAGE_COUNT; i++)
            measurement->stage_seconds[i] = member(value_get(root, "seconds"), timed_stages[i]);
        read_ranks(measurement, root);
    }
    arena_free(&arena);
    return done;
}

static void add_figure(Text *text, double figure) {
    text_format(text, isfinite(figure) ? ",%.10g" : ",", figure);
}

void measurements_write_csv(const Measurements *measurements, Text *text) {
#define FIGURE_TITLE(name) "," #name
    text_add(text, "sweep,series,size,seed,ranks,threads,rounds,projected,stopped");
    text_add(text, FIGURES(FIGURE_TITLE));
    for (size_t i = 0; i < TIMED_STAGE_COUNT; i++)
        text_format(text, ",%s_seconds", timed_stages[i]);
    for (uint32_t row = 0; row < measurements->count; row++) {
        const Measurement *one = measurements->items[row];
        text_format(text, "\n%s,", one->sweep);
        text_add_csv_cell(text, one->series);
        text_format(text, ",%" PRIu64 ",%" PRIu64 ",%u,%u,%u,%s,%s", one->size, one->seed,
                    one->ranks, one->threads, one->rounds, one->projected ? "true" : "false",
                    one->stopped ? "true" : "false");
#define ADD_FIGURE(name) add_figure(text, one->name);
        FIGURES(ADD_FIGURE)
        for (size_t i = 0; i < TIMED_STAGE_COUNT; i++) add_figure(text, one->stage_seconds[i]);
    }
    text_add_char(text, '\n');
}

static int compare_numbers(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

double median(NumberVector *numbers) {
    if (!numbers->count) return NAN;
    VECTOR_SORT(numbers, compare_numbers);
    return (numbers->items[(numbers->count - 1) / 2] + numbers->items[numbers->count / 2]) / 2;
}

#include "tests/search/generate.h"

#include "base/map.h"

#include <math.h>

static double random_cost(Random *random, double decades) {
    if (random_below(random, 5) == 0) return 0;
    if (decades == 0) return 1 + random_below(random, 6);
    return 1e3 * pow(10, -decades * random_fraction(random));
}

void generate_random(ChoiceGraph *graph, Random *random, RandomShape shape) {
    uint32_t base = choice_graph_result_count(graph);
    for (uint32_t result = 0; result < shape.result_count; result++) {
        for (uint32_t ways = 1 + random_below(random, shape.most_ways); ways > 0; ways--) {
            static const uint32_t counts[] = {0, 1, 1, 1, 1, 2, 2, 3};
            uint32_t inputs[3], count = result ? counts[random_below(random, COUNT_OF(counts))] : 0;
            for (uint32_t i = 0; i < count; i++)
                inputs[i] = base + random_below(random, MIN(result, 2 * shape.result_count / 3));
            /* A dear way with no inputs makes sharing worth its while. */
            double cost = random_cost(random, shape.decades);
            if (count == 0) cost = 3 * (cost + random_cost(random, shape.decades));
            choice_graph_add_way(graph, cost, inputs, count);
        }
        choice_graph_end_result(graph);
    }
    for (uint32_t i = 0; i < shape.required_count; i++) {
        uint32_t span = i % 8 == 7 ? shape.result_count : (shape.result_count + 1) / 2;
        VECTOR_PUSH(&graph->required, base + shape.result_count - 1 - random_below(random, span));
    }
}

void generate_cover(ChoiceGraph *graph, Random *random, uint32_t facilities, uint32_t clients,
                    double scale) {
    uint32_t base = choice_graph_result_count(graph);
    for (uint32_t i = 0; i < facilities; i++) {
        choice_graph_add_way(graph, scale * (10 + random_fraction(random)), NULL, 0);
        choice_graph_end_result(graph);
    }
    for (uint32_t i = 0; i < clients; i++) {
        for (int way = 0; way < 3; way++) {
            uint32_t facility = base + random_below(random, facilities);
            choice_graph_add_way(graph, scale * random_fraction(random), &facility, 1);
        }
        uint32_t client = choice_graph_end_result(graph);
        VECTOR_PUSH(&graph->required, client);
    }
}

enum { RANGES = 6, INTERVALS = 5, SIZES = 5, LABELS = 5, MOST_WAYS = 64 };
static const double range_seconds[RANGES] = {300, 900, 3600, 21600, 86400, 604800};
static const double interval_seconds[INTERVALS] = {15, 60, 300, 900, 3600};

typedef struct {
    ChoiceGraph *graph;
    Map made;
    uint32_t label_count;
    double label_values[LABELS], rows_per_second;
} Generator;

/* A state by its grouping (a set of labels), sketch size, range, and interval or window width. */
typedef struct {
    uint32_t grouping, size, range, interval;
} State;

typedef struct {
    uint32_t count;
    struct {
        double cost;
        uint32_t inputs[2], input_count;
    } items[MOST_WAYS];
} Ways;

typedef enum { CHAIN, RUNG, SCAN, RANGE } Kind;

static void add(Ways *ways, double cost, uint32_t first, uint32_t second) {
    CHECK(ways->count < MOST_WAYS);
    ways->items[ways->count].cost = 1e-12 * cost;
    ways->items[ways->count].inputs[0] = first;
    ways->items[ways->count].inputs[1] = second;
    ways->items[ways->count++].input_count = (first != NO_INDEX) + (second != NO_INDEX);
}

static uint32_t finish(Generator *generator, const Ways *ways) {
    for (uint32_t i = 0; i < ways->count; i++)
        choice_graph_add_way(generator->graph, ways->items[i].cost, ways->items[i].inputs,
                             ways->items[i].input_count);
    return choice_graph_end_result(generator->graph);
}

static double state_buckets(const Generator *generator, State state) {
    double buckets = 40 * pow(1.8, state.size);
    for (uint32_t label = 0; label < generator->label_count; label++)
        if (state.grouping >> label & 1) buckets *= generator->label_values[label];
    return buckets;
}

static uint32_t make(Generator *generator, Kind kind, State state);

static void add_rollups(Generator *generator, Ways *ways, Kind kind, State state) {
    for (uint32_t label = 0; label < generator->label_count; label++) {
        State finer = state;
        finer.grouping |= 1U << label;
        if (finer.grouping != state.grouping)
            add(ways, state_buckets(generator, finer) / interval_seconds[state.interval],
                make(generator, kind, finer), NO_INDEX);
    }
}

static uint32_t make(Generator *generator, Kind kind, State state) {
    Hash key = map_key(kind << 8 | state.grouping, state.size, state.range, state.interval);
    if (map_find(&generator->made, key) != NO_INDEX) return map_find(&generator->made, key);
    double range = range_seconds[state.range], interval = interval_seconds[state.interval];
    double buckets = state_buckets(generator, state), rows = generator->rows_per_second;
    Ways ways = {0};
    State other = state;
    switch (kind) {
    case CHAIN:
        add(&ways, rows * (20 + state.size) + buckets / interval, NO_INDEX, NO_INDEX);
        add_rollups(generator, &ways, CHAIN, state);
        for (other.interval = 0; other.interval < state.interval; other.interval++)
            add(&ways, buckets / interval_seconds[other.interval], make(generator, CHAIN, other),
                NO_INDEX);
        break;
    case RUNG:
        if (state.range) range -= range_seconds[--other.range];
        add(&ways, 2e-3 * buckets * range / interval,
            make(generator, state.range ? RUNG : CHAIN, other), NO_INDEX);
        break;
    case SCAN: add(&ways, 2 * rows * range / interval, NO_INDEX, NO_INDEX); break;
    case RANGE:
        add(&ways, 4 * rows * range / interval,
            make(generator, SCAN, (State){.range = state.range, .interval = state.interval}),
            NO_INDEX);
        for (other.interval = 0; other.interval <= state.interval; other.interval++)
            if (interval_seconds[other.interval] <= range)
                add(&ways, buckets * range / interval_seconds[other.interval] / interval,
                    make(generator, RUNG, other), NO_INDEX);
        add_rollups(generator, &ways, RANGE, state);
        break;
    }
    return map_intern(&generator->made, key, finish(generator, &ways));
}

/* A quantile from a sketch of the state's size or larger, or exactly from a scan. */
static uint32_t make_quantile(Generator *generator, State state) {
    double range = range_seconds[state.range], interval = interval_seconds[state.interval];
    Ways ways = {0};
    add(&ways, 10 * generator->rows_per_second * range / interval,
        make(generator, SCAN, (State){.range = state.range, .interval = state.interval}), NO_INDEX);
    for (; state.size < SIZES; state.size++)
        add(&ways, state_buckets(generator, state) / interval, make(generator, RANGE, state),
            NO_INDEX);
    return finish(generator, &ways);
}

/* The finer one side is, the coarser the other may be. */
static uint32_t make_ratio(Generator *generator, Random *random, State top) {
    State bottom = top;
    bottom.range = random_below(random, RANGES);
    uint32_t least = top.size + 2, tops[SIZES], bottoms[SIZES];
    for (uint32_t size = 0; size < SIZES; size++) {
        top.size = bottom.size = size;
        tops[size] = make_quantile(generator, top);
        bottoms[size] = make_quantile(generator, bottom);
    }
    Ways ways = {0};
    for (uint32_t i = 0; i < SIZES; i++)
        for (uint32_t j = 0; j < SIZES; j++)
            if (i + j >= least) add(&ways, 1 + 0.01 * random_fraction(random), tops[i], bottoms[j]);
    return finish(generator, &ways);
}

void generate_workload(ChoiceGraph *graph, Random *random, WorkloadShape shape) {
    Generator generator = {.graph = graph,
                           .label_count = shape.label_count,
                           .rows_per_second = pow(10, 2 + 2.5 * random_fraction(random))};
    for (uint32_t label = 0; label < LABELS; label++)
        generator.label_values[label] = 2 + random_below(random, 12);
    for (uint32_t query = 0; query < shape.query_count; query++) {
        State state;
        do state.grouping = random_below(random, 1U << shape.label_count);
        while (__builtin_popcount(state.grouping) > 3);
        state.size = random_below(random, SIZES);
        state.range = random_below(random, RANGES);
        state.interval = random_below(random, INTERVALS);
        uint32_t result = random_fraction(random) < shape.ratio_share
                              ? make_ratio(&generator, random, state)
                              : make_quantile(&generator, state);
        VECTOR_PUSH(&graph->required, result);
    }
    map_free(&generator.made);
}

/* The choice graph: an AND/OR graph with no side constraints.
 *
 * A result is had by any one of its ways. A way has a cost and needs all its input results. Every
 * required result must be had, and a way is paid for once, however many use it.
 *
 * Results are numbered so that a way's inputs come before its result, which rules out cycles. */
#pragma once

#include "base/id.h"
#include "base/vector.h"

typedef struct {
    IndexVector first_way;   /* per result, and one more: its ways end where the next one's start */
    IndexVector first_input; /* per way, and one more */
    NumberVector cost;       /* per way; finite and not negative */
    IndexVector inputs;      /* results; one way may name a result twice */
    IndexVector required;    /* results; may repeat */
} ChoiceGraph;

#define FOR_EACH_WAY(way, graph, result)                                                           \
    for (uint32_t way = (graph)->first_way.items[result];                                          \
         (way) < (graph)->first_way.items[(result) + 1]; (way)++)

#define EACH_WAY_INPUT(input, graph, way)                                                          \
    const uint32_t *input = (graph)->inputs.items + (graph)->first_input.items[way];               \
    (input) != (graph)->inputs.items + (graph)->first_input.items[(way) + 1];                      \
    (input)++

void choice_graph_init(ChoiceGraph *graph);
void choice_graph_free(ChoiceGraph *graph);

/* Ways belong to the result that is ended next, which must have at least one. */
uint32_t choice_graph_add_way(ChoiceGraph *graph, double cost, const uint32_t *inputs,
                              uint32_t input_count);
uint32_t choice_graph_end_result(ChoiceGraph *graph);

static inline uint32_t choice_graph_result_count(const ChoiceGraph *graph) {
    return graph->first_way.count - 1;
}

static inline uint32_t choice_graph_way_count(const ChoiceGraph *graph) {
    return graph->cost.count;
}

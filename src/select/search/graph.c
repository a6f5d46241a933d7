#include "select/search/graph.h"

#include <math.h>

void choice_graph_init(ChoiceGraph *graph) {
    *graph = (ChoiceGraph){0};
    VECTOR_PUSH(&graph->first_way, 0);
    VECTOR_PUSH(&graph->first_input, 0);
}

void choice_graph_free(ChoiceGraph *graph) {
    VECTOR_FREE(&graph->first_way);
    VECTOR_FREE(&graph->first_input);
    VECTOR_FREE(&graph->cost);
    VECTOR_FREE(&graph->inputs);
    VECTOR_FREE(&graph->required);
}

uint32_t choice_graph_add_way(ChoiceGraph *graph, double cost, const uint32_t *inputs,
                              uint32_t input_count) {
    CHECK(isfinite(cost) && cost >= 0);
    for (uint32_t i = 0; i < input_count; i++) {
        CHECK(inputs[i] < choice_graph_result_count(graph));
        VECTOR_PUSH(&graph->inputs, inputs[i]);
    }
    VECTOR_PUSH(&graph->first_input, graph->inputs.count);
    VECTOR_PUSH(&graph->cost, cost);
    return graph->cost.count - 1;
}

uint32_t choice_graph_end_result(ChoiceGraph *graph) {
    CHECK(graph->cost.count > VECTOR_LAST(&graph->first_way));
    VECTOR_PUSH(&graph->first_way, graph->cost.count);
    return graph->first_way.count - 2;
}

#include "pipeline/recorded.h"

Recorded recorded_find(const Workload *workload) {
    Recorded recorded = {.next_writer = ALLOCATE(uint32_t, workload->queries.count)};
    for (uint32_t query = workload->queries.count; query-- > 0;) {
        const Query *rule = &workload->queries.items[query];
        if (!rule->recorded_as) continue;
        uint32_t metric = map_intern(&recorded.metric_by_name, hash_string(rule->recorded_as),
                                     recorded.met.count);
        if (metric == recorded.met.count) {
            VECTOR_PUSH(&recorded.first_writer, NO_INDEX);
            VECTOR_PUSH(&recorded.met, false);
        }
        recorded.next_writer[query] = recorded.first_writer.items[metric];
        recorded.first_writer.items[metric] = query;
    }
    return recorded;
}

void recorded_free(Recorded *recorded) {
    map_free(&recorded->metric_by_name);
    VECTOR_FREE(&recorded->first_writer);
    VECTOR_FREE(&recorded->met);
    free(recorded->next_writer);
}

static uint32_t metric_scanned(const Recorded *recorded, const Ir *ir, const Node *node) {
    const Operation *scan = operation_of(ir, node->operation);
    if (scan->kind != OPERATOR_SCAN) return NO_INDEX;
    return map_find(&recorded->metric_by_name, symbol_hash(&ir->symbols, scan->source));
}

bool recorded_push_writers(Recorded *recorded, const Ir *ir, const Node *tree,
                           IndexVector *pending) {
    for (uint32_t i = 0; i < tree->input_count; i++)
        if (recorded_push_writers(recorded, ir, tree->inputs[i], pending)) return true;
    uint32_t metric = metric_scanned(recorded, ir, tree);
    if (metric == NO_INDEX || recorded->met.items[metric]) return false;
    recorded->met.items[metric] = true;
    for (uint32_t writer = recorded->first_writer.items[metric]; writer != NO_INDEX;
         writer = recorded->next_writer[writer])
        VECTOR_PUSH(pending, writer);
    return true;
}

void recorded_declare(const Recorded *recorded, Memo *memo, const Node *tree) {
    for (uint32_t i = 0; i < tree->input_count; i++)
        recorded_declare(recorded, memo, tree->inputs[i]);
    uint32_t metric = metric_scanned(recorded, &memo->ir, tree);
    Symbol name = operation_of(&memo->ir, tree->operation)->source;
    if (metric == NO_INDEX || memo_has_metric(memo, name)) return;
    IndexVector writers = {0};
    bool complete = true;
    for (uint32_t writer = recorded->first_writer.items[metric]; writer != NO_INDEX;
         writer = recorded->next_writer[writer]) {
        complete &= HAS_ID(memo->roots.items[writer]);
        VECTOR_PUSH(&writers, writer);
    }
    if (complete) memo_add_recorded_metric(memo, name, writers.items, writers.count);
    VECTOR_FREE(&writers);
}

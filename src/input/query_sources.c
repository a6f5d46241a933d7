#include "input/query_sources.h"

#include "frontend/promql/promql.h"
#include "frontend/sql/sql.h"

static bool lower(const Workload *workload, const Query *query, Ir *ir, Arena *arena) {
    if (query->language != LANGUAGE_PROMQL)
        return sql_lower(ir, arena, query, &workload->catalog, &(SqlError){0});
    PromqlRequest request = {.step_ms = query->schedule.step_ms,
                             .span_ms = query->schedule.span_ms};
    return promql_lower(ir, arena, query->text, request, &(PromqlError){0});
}

void query_list_sources(const Workload *workload, const Query *query, Arena *arena,
                        StringVector *names) {
    Ir ir;
    ir_init(&ir);
    bool parsed = lower(workload, query, &ir, arena);
    for (uint32_t i = 0; parsed && i < ir.operations.count; i++) {
        const Operation *operation = &ir.operations.items[i];
        if (operation->kind == OPERATOR_SCAN)
            VECTOR_PUSH(names, arena_string(arena, symbol_text(&ir.symbols, operation->source)));
    }
    ir_free(&ir);
}

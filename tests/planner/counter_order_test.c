/* SQL has no counter function, so this builds rate over a table from the IR's own pieces. */
#include "tests/support/test.h"

#include "physical/physical.h"
#include "rules/rules.h"

static Node node_of(Ir *ir, Operation operation, Node *input) {
    return (Node){
        .operation = ir_operation(ir, operation), .input_count = input != NULL, .inputs = {input}};
}

static bool counter_chain_runs_at_ingestion(uint32_t scan_flags, bool has_out_of_order_bound) {
    Workload workload = {
        .facts = {.arrival = ARRIVAL_INGESTING, .has_out_of_order_bound = has_out_of_order_bound}};
    VECTOR_PUSH(
        &workload.queries,
        (Query){.schedule = {.kind = SCHEDULE_INTERVAL, .interval_ms = 60000, .has_phase = true}});
    Memo memo;
    memo_init(&memo, &workload, true);
    Ir *ir = &memo.ir;
    Symbol source = symbol_intern(&ir->symbols, "events", strlen("events"));
    Node scan = node_of(
        ir, (Operation){.kind = OPERATOR_SCAN, .source = source, .flags = scan_flags}, NULL);
    Node range = node_of(ir, (Operation){.kind = OPERATOR_TIME_RANGE, .range_ms = 300000}, &scan);
    Node rate = node_of(ir,
                        (Operation){.kind = OPERATOR_AGGREGATE,
                                    .function = FUNCTION_RATE,
                                    .grouping = GROUPING_SERIES},
                        &range);
    VECTOR_PUSH(&memo.roots, memo_add_tree(&memo, &rate));
    rules_pass1(&memo, (RuleOptions){0});
    rules_pass2(&memo, (RuleOptions){0});
    PhysicalTable physical = physical_expand(&memo);

    uint32_t chains = 0;
    AlternativeSet usable = 0;
    FOR_EACH_ID (CandidateId, candidate, memo.candidates.count) {
        if (candidate_operation(&memo, candidate)->kind != OPERATOR_WINDOW_CHAIN) continue;
        chains++;
        usable = physical.usable[candidate.index];
    }
    EXPECT(chains == 1 && usable & ALTERNATIVE_BIT(AT_QUERY));
    physical_table_free(&physical);
    memo_free(&memo);
    workload_free(&workload);
    return usable & ALTERNATIVE_BIT(AT_INGESTION_KEPT);
}

TEST(a_counter_is_built_at_ingestion_only_from_rows_in_order) {
    EXPECT(counter_chain_runs_at_ingestion(0, false));
    EXPECT(!counter_chain_runs_at_ingestion(FLAG_TABLE, false));
    EXPECT(counter_chain_runs_at_ingestion(FLAG_TABLE, true));
}

#include "cluster/run_key.h"

#include "base/build_id.h"

Hash run_key_of(const Settings *settings) {
    /* Another solver may choose another of several cheapest plans. */
    Hash build = hash_combine(build_id(), build_id_of_library("/libglpk"));
    const PlanOptions *plan = &settings->plan;
    return HASH_WORDS(HASH_PARTS(build), HASH_PARTS(settings->deployment_key), plan->last_stage,
                      plan->unit_costs, plan->original_rules, plan->ignore_guarantees,
                      plan->verbose, plan->undivided, plan->disabled_rules,
                      plan->search.disabled_reductions, number_bits(plan->search.gap),
                      number_bits(plan->search.time_limit_seconds));
}

bool run_workload_keys(const Rank *rank, size_t index, bool look_again,
                       Hash keys[KEY_LEVEL_COUNT]) {
    TRY(corpus_keys(rank->corpus, index, look_again, keys));
    for (KeyLevel level = 0; level < KEY_LEVEL_COUNT; level++)
        keys[level] = hash_combine(rank->run_key, keys[level]);
    return true;
}
